#include "transfer/units.h"

#include <string.h>

static const Term *term_if_counted(const Request *request, const bool *counts, size_t source) {
    const Term *term = request->sources[source].model->terms;
    return (!counts || counts[source]) && term->kernel.kind != KERNEL_PRECOMPUTED ? term : NULL;
}

static bool standardise_together(Run *run, Arena *arena, const Request *request, const bool *counts, size_t n_vectors,
                                 Plan *plan) {
    Row *rows = arena_buffer(arena, plan->count + n_vectors, sizeof *rows);
    if (!run_granted(run, arena))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < plan->count; row++)
        if (plan->source_of[row] == OWN_ROW)
            rows[count++] = plan->rows[row];
    for (size_t s = 0; s < request->n_sources; s++) {
        const Term *term = term_if_counted(request, counts, s);
        for (size_t v = 0; term && v < term->count; v++)
            rows[count++] = term->vectors[v];
    }
    return scaling_fit(run, arena, SCALING_STANDARD, rows, count, &plan->scaling);
}

static bool follow_sources(Run *run, Arena *arena, const Request *request, const bool *counts, Plan *plan) {
    const Scaling *first = NULL;
    bool same = true;
    size_t n_vectors = 0;
    for (size_t s = 0; s < request->n_sources; s++) {
        const Term *term = term_if_counted(request, counts, s);
        if (!term)
            continue;
        if (term->scaling.kind == SCALING_NONE)
            return true;
        first = first ? first : &term->scaling;
        same = same && scaling_equal(first, &term->scaling);
        n_vectors += term->count;
    }
    if (!same)
        return standardise_together(run, arena, request, counts, n_vectors, plan);
    if (first)
        plan->scaling = *first;
    return true;
}

bool units_choose(Run *run, Arena *arena, const Request *request, const bool *counts, Plan *plan) {
    const Settings *settings = request->settings;
    bool chosen = is_given(settings, OPTION_SCALE)
                      ? scaling_fit(run, arena, (ScalingKind)settings->scale, plan->rows, plan->count, &plan->scaling)
                      : plan->kernel.kind == KERNEL_PRECOMPUTED || follow_sources(run, arena, request, counts, plan);
    return chosen && plan_scale(run, arena, request->data, settings, plan);
}
