#include "transfer/sources/source.h"

typedef struct {
    const Model *source;
    const size_t *target_of;
    size_t n_classes, *joined; /* per class of the target: how many of the source's stand for it */
} Projection;

/* What the source's pair (own, other) adds to the target's pair of those classes: 0 if there is no such pair. */
static double part_in_pair(const Projection *projection, size_t own, size_t other) {
    size_t a = projection->target_of[own], b = projection->target_of[other];
    if (a == NO_CLASS || b == NO_CLASS || a == b)
        return 0;
    return ((own < other) == (a < b) ? 1 : -1) / (double)(projection->joined[a] * projection->joined[b]);
}

static void project_class(const Projection *projection, const Term *from, size_t own, Term *term) {
    size_t n_own = projection->source->n_classes;
    for (size_t v = from->starts[own]; v < from->starts[own + 1]; v++) {
        for (size_t other = 0; other < n_own; other++)
            if (part_in_pair(projection, own, other) != 0)
                term->coefficients[coefficient_index(projection->n_classes, term->count, projection->target_of[own],
                                                     projection->target_of[other])] +=
                    part_in_pair(projection, own, other) * term_coefficient(from, n_own, v, own, other);
        term->vectors[term->count++] = from->vectors[v];
    }
}

bool source_project(Arena *arena, const Source *source, const size_t *target_of, size_t n_classes, Model *projected) {
    const Model *model = model_in_pairs(arena, source->model);
    if (!model)
        return false;
    Projection projection = {model, target_of, n_classes, arena_array(arena, n_classes, sizeof(size_t))};
    *projected = (Model){.n_classes = n_classes, .n_terms = model->n_terms};
    projected->terms = arena_copy(arena, model->terms, model->n_terms, sizeof(Term));
    projected->rho = arena_array(arena, pair_count(n_classes), sizeof(double));
    if (arena->failed)
        return false;
    for (size_t own = 0; own < model->n_classes; own++)
        if (target_of[own] != NO_CLASS)
            projection.joined[target_of[own]]++;
    for (size_t own = 0; own < model->n_classes; own++)
        for (size_t other = own + 1; other < model->n_classes; other++)
            if (part_in_pair(&projection, own, other) != 0)
                projected->rho[pair_index(n_classes, target_of[own], target_of[other])] +=
                    part_in_pair(&projection, own, other) * model->rho[pair_index(model->n_classes, own, other)];
    for (size_t t = 0; t < model->n_terms; t++) {
        Term *term = &projected->terms[t];
        if (!term_make_room(arena, term, n_classes, term->count))
            return false;
        for (size_t c = 0; c < n_classes; c++) {
            for (size_t own = 0; own < model->n_classes; own++)
                if (target_of[own] == c)
                    project_class(&projection, &model->terms[t], own, term);
            term->starts[c + 1] = term->count;
        }
    }
    return true;
}
