#include "transfer/measure/divergence.h"

#include <math.h>

typedef struct {
    Run *run;
    const Plan *plan;
    const Match *matches;
    const Divergences *divergences;
} Work;

static void measure_source(void *context, size_t source) {
    const Work *work = context;
    const Plan *plan = work->plan;
    const Match *match = &work->matches[source];
    double *values = work->divergences->values + source * plan->classes.count, total = 0, shared = 0;
    for (size_t c = 0; c < plan->classes.count; c++) {
        values[c] = NAN;
        if (c >= plan->n_own_classes || match_size(match, c) == 0 || !run_continues(work->run))
            continue;
        Arena arena = {0};
        FeatureStats stats;
        const Row *rows = scaled_vectors(work->run, &arena, plan, match, c);
        if (rows && feature_stats_measure(&arena, rows, match_size(match, c), &stats))
            values[c] = gaussian_divergence(&stats, &work->divergences->stats[c]);
        total += values[c];
        shared++;
        run_granted(work->run, &arena);
        arena_free(&arena);
    }
    if (shared > 1)
        plan->provenance.sources[source].divergence = total / shared;
}

bool divergences_measure(Run *run, Arena *arena, const Plan *plan, const Match *matches, Divergences *divergences) {
    size_t n_sources = plan->provenance.n_sources;
    divergences->stats = arena_array(arena, plan->classes.count, sizeof(FeatureStats));
    divergences->values = arena_array(arena, n_sources, plan->classes.count * sizeof(double));
    for (size_t c = 0; c < plan->n_own_classes && !arena->failed; c++)
        feature_stats_measure(arena, plan->scaled + plan->classes.starts[c], plan_own_size(plan, c),
                              &divergences->stats[c]);
    return matches && run_granted(run, arena) &&
           run_tasks(run, n_sources, measure_source, &(Work){run, plan, matches, divergences});
}
