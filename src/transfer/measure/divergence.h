/* How far each source's vectors lie from the data's own rows, class by class, in the plan's units. */
#ifndef ACCGEN_TRANSFER_MEASURE_DIVERGENCE_H
#define ACCGEN_TRANSFER_MEASURE_DIVERGENCE_H

#include "transfer/match.h"
#include "transfer/measure/feature_stats.h"

typedef struct {
    FeatureStats *stats; /* per class, of the data's own rows */
    double *values;      /* per source, then class; NaN for a class that either side lacks */
} Divergences;

/* Also records each source's mean. */
bool divergences_measure(Run *run, Arena *arena, const Plan *plan, const Match *matches, Divergences *divergences);

/* A source's vectors of one class, in the plan's units. NULL on failure. */
static inline const Row *scaled_vectors(Run *run, Arena *arena, const Plan *plan, const Match *match, size_t c) {
    return plan_scale_rows(run, arena, plan, match->rows + match->starts[c], match_size(match, c));
}

#endif
