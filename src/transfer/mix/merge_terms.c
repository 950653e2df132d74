#include "transfer/mix/merge_terms.h"

#include "base/ranking.h"
#include "model/weights.h"

typedef struct {
    const Term *term;
    SourceRecord *record;  /* NULL for the model's own */
    SourceWeights weights; /* with its own first */
    size_t n_held;         /* its vectors that are needed */
    size_t home;           /* the new term that it joins */
} Part;

static void add_class(Part *part, size_t n_classes, size_t c, Term *term) {
    for (size_t v = part->term->starts[c]; v < part->term->starts[c + 1]; v++) {
        bool is_needed = false;
        for (size_t other = 0; other < n_classes; other++) {
            if (other == c)
                continue;
            double coefficient = part->weights.first[pair_index(n_classes, c, other) * part->weights.stride] *
                                 term_coefficient(part->term, n_classes, v, c, other);
            term->coefficients[coefficient_index(n_classes, term->count, c, other)] = coefficient;
            is_needed |= coefficient != 0;
        }
        term->vectors[term->count] = part->term->vectors[v];
        term->origins[term->count] = part->term->origins ? part->term->origins[v] : SIZE_MAX;
        term->count += is_needed;
        term->holds_weights |= is_needed && part->term->holds_weights;
        part->n_held += is_needed;
        if (part->record) {
            part->record->held += is_needed;
            part->record->gave[c] += is_needed;
        }
    }
}

static void join_parts(Model *model, Part *parts, size_t n_parts, size_t home, Term *term) {
    Arena *arena = &model->arena;
    size_t most = 0;
    for (size_t p = 0; p < n_parts; p++)
        most += parts[p].home == home ? parts[p].term->count : 0;
    Scaling borrowed = term->scaling;
    term_make_room(arena, term, model->n_classes, most);
    term->origins = arena_buffer(arena, most, sizeof *term->origins);
    if (!scaling_copy(arena, &borrowed, &term->scaling))
        return;
    for (size_t c = 0; c < model->n_classes; c++) {
        for (size_t p = 0; p < n_parts; p++)
            if (parts[p].home == home)
                add_class(&parts[p], model->n_classes, c, term);
        term->starts[c + 1] = term->count;
    }
    Features features; /* along a chain, weights would pile up */
    if (term->holds_weights && term->scaling.kind == SCALING_NONE && term->count > pair_count(model->n_classes) &&
        features_of_rows(&features, arena, term->vectors, term->count) &&
        term_sum_vectors(arena, model->n_classes, &features, term)) {
        term_mark_weights(term);
        for (size_t p = 0; p < n_parts; p++)
            if (parts[p].home == home && parts[p].record)
                parts[p].record->held -= parts[p].n_held;
    }
    rows_take_copies(arena, term->vectors, term->count);
}

/* Adds the source's offsets, and records its mean weight. Returns whether it has any. */
static bool add_offsets(const Model *source, SourceWeights weights, SourceRecord *record, Model *model) {
    size_t pairs = pair_count(model->n_classes);
    double total = 0;
    bool is_mixed = false;
    for (size_t pair = 0; pair < pairs; pair++) {
        double weight = weights.first[pair * weights.stride];
        if (weight != 0)
            model->rho[pair] += weight * source->rho[pair];
        is_mixed |= weight != 0;
        total += weight;
    }
    if (record->outcome == SOURCE_USED) {
        record->weight = total / (double)pairs;
        record->outcome = is_mixed ? SOURCE_USED : SOURCE_SURPLUS;
    }
    return is_mixed;
}

/* The new term with the part's kernel and scaling, which is added if there is none. */
static size_t find_home(const Part *part, Term *terms, size_t *n_terms) {
    for (size_t t = 0; t < *n_terms; t++)
        if (kernel_equal(&terms[t].kernel, &part->term->kernel) && terms[t].is_scaled == part->term->is_scaled &&
            scaling_equal(&terms[t].scaling, &part->term->scaling))
            return t;
    terms[*n_terms] = (Term){part->term->kernel, part->term->scaling, .is_grid = part->term->is_grid,
                             .is_scaled = part->term->is_scaled};
    return (*n_terms)++;
}

bool merge_sources(Run *run, const Model *sources, SourceWeights weights, Model *model) {
    static const double WHOLE = 1;
    size_t most = 1, n_parts = 0, n_terms = 0;
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        most += sources[s].n_terms;
    Part *parts = arena_buffer(&model->arena, most, sizeof *parts);
    Term *terms = arena_array(&model->arena, most, sizeof *terms);
    Ranked *order = arena_buffer(&model->arena, model->provenance.n_sources, sizeof *order);
    if (!run_granted(run, &model->arena))
        return false;
    for (size_t s = 0; s < model->provenance.n_sources; s++) /* by content, so that sums round alike in any order */
        order[s] = (Ranked){sources[s].n_terms ? *sources[s].rho : 0, s};
    ranking_sort(order, model->provenance.n_sources);
    parts[n_parts++] = (Part){model->terms, NULL, {&WHOLE, 0}};
    for (const Ranked *next = order; next < order + model->provenance.n_sources; next++) {
        size_t s = next->index;
        SourceWeights own = {weights.first + s, weights.stride};
        if (sources[s].n_terms > 0 && add_offsets(&sources[s], own, &model->provenance.sources[s], model))
            for (size_t t = 0; t < sources[s].n_terms; t++)
                parts[n_parts++] = (Part){&sources[s].terms[t], &model->provenance.sources[s], own};
    }
    /* An empty term of the model's own gives way, so that it alone does not make the model need accgen. */
    bool own_gives_way = n_parts > 1 && model->terms->count == 0;
    for (size_t p = own_gives_way ? 1 : 0; p < n_parts; p++)
        parts[p].home = find_home(&parts[p], terms, &n_terms);
    for (size_t t = 0; t < n_terms && !model->arena.failed; t++)
        join_parts(model, parts, n_parts, t, &terms[t]);
    model->terms = terms;
    model->n_terms = 0;
    for (size_t t = 0; t < n_terms; t++)
        if (terms[t].count > 0 || (t + 1 == n_terms && model->n_terms == 0))
            terms[model->n_terms++] = terms[t];
    return run_granted(run, &model->arena);
}
