#include "transfer/mix/source_values.h"

#include <math.h>

/* What the source's pair (own, other) adds to the data's pair of those classes: 0 if there is no such pair. */
static double part_in_pair(const Match *match, size_t own, size_t other) {
    size_t a = match->target_of[own], b = match->target_of[other];
    if (a == NO_CLASS || b == NO_CLASS || a == b)
        return 0;
    return ((own < other) == (a < b) ? 1 : -1) / (double)(match_joined(match, a) * match_joined(match, b));
}

static void project_class(const Match *match, size_t n_classes, const Term *from, size_t own, Term *term) {
    for (size_t v = from->starts[own]; v < from->starts[own + 1]; v++) {
        for (size_t other = 0; other < match->model->n_classes; other++)
            if (part_in_pair(match, own, other) != 0)
                term->coefficients[coefficient_index(n_classes, term->count, match->target_of[own],
                                                     match->target_of[other])] +=
                    part_in_pair(match, own, other) * term_coefficient(from, match->model->n_classes, v, own, other);
        term->vectors[term->count++] = from->vectors[v];
    }
}

bool source_project(Arena *arena, const Match *match, size_t n_classes, Model *projected) {
    const Model *source = match->model;
    *projected = (Model){.n_classes = n_classes, .n_terms = source->n_terms};
    projected->terms = arena_array(arena, source->n_terms, sizeof(Term));
    projected->rho = arena_array(arena, pair_count(n_classes), sizeof(double));
    for (size_t own = 0; own < source->n_classes && !arena->failed; own++)
        for (size_t other = own + 1; other < source->n_classes; other++)
            if (part_in_pair(match, own, other) != 0)
                projected->rho[pair_index(n_classes, match->target_of[own], match->target_of[other])] +=
                    part_in_pair(match, own, other) * source->rho[pair_index(source->n_classes, own, other)];
    for (size_t t = 0; t < source->n_terms && !arena->failed; t++) {
        Term *term = &projected->terms[t];
        *term = source->terms[t];
        term_make_room(arena, term, n_classes, term->count);
        for (size_t c = 0; c < n_classes && !arena->failed; c++) {
            for (size_t i = match->join_starts[c]; i < match->join_starts[c + 1]; i++)
                project_class(match, n_classes, &source->terms[t], match->joined[i], term);
            term->starts[c + 1] = term->count;
        }
    }
    return !arena->failed;
}

typedef struct {
    Run *run;
    const Classes *classes;
    double *values;
} Evaluation;

static void note_values(void *context, const RowDecisions *row) {
    const Evaluation *evaluation = context;
    const Classes *classes = evaluation->classes;
    size_t own = class_of_row(classes->starts, row->number);
    for (size_t other = 0; other < classes->count; other++) {
        if (other == own)
            continue;
        double value = row->values[pair_index(classes->count, own, other)];
        if (!(fabs(value) < 1e15))
            run_record(evaluation->run, ACCGEN_ERR_ARGUMENT, "a source's decision values overflow on this data");
        evaluation->values[coefficient_index(classes->count, row->number, own, other)] = value;
    }
}

bool source_evaluate(Run *run, const Model *projected, const Plan *plan, double *values) {
    Evaluation evaluation = {run, &plan->classes};
    evaluation.values = values;
    return model_decide(run, projected, plan->rows, plan->count, note_values, &evaluation);
}
