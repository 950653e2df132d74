/* Exact nearest neighbours. The block kernel ranks them, and plain sums settle what its rounding leaves open. */
#ifndef ACCGEN_TRANSFER_MEASURE_NEIGHBOURS_H
#define ACCGEN_TRANSFER_MEASURE_NEIGHBOURS_H

#include "kernel/points.h"

/* Rows that look for neighbours, packed once for any number of searches. */
bool neighbours_pack(Run *run, Arena *arena, const Row *rows, size_t count, Points *queries);

/* Some of the candidates, and what each is worth. */
typedef struct {
    size_t count;
    const size_t *members; /* rising */
    const double *worth;   /* per member */
    double *sums;          /* per query */
} NeighbourGroup;

/* Adds to each group's sums the worth of its `wanted` members nearest to each query; the earlier one on a tie. */
bool neighbours_sum(Run *run, const Points *queries, const Row *candidates, size_t n_candidates,
                    const NeighbourGroup *groups, size_t n_groups, size_t wanted);

#endif
