/* Codes rows by ramps straight into lines of reals. For many rows that is several times as fast as scaling_apply. */
#ifndef ACCGEN_KERNEL_RAMP_TABLE_H
#define ACCGEN_KERNEL_RAMP_TABLE_H

#include "data/scaling.h"
#include "kernel/simd/simd.h"

enum { RAMP_PADDING = MAX_LANES / 2 };

/* A line has `factor` (coded - centre) for each of some coded features. */
typedef struct {
    const Routines *routines;
    const Scaling *scaling;
    const Features *coded;
    double factor;
    size_t *starts; /* per slot of the scaling: the place of its first ramp in a line */
    RampLanes ramps;
    void *blank; /* the line of a row of zeros */
} RampTable;

/* Borrows the scaling, which has ramps, and the features. False if memory fails. */
bool ramp_table_open(Arena *arena, const Routines *routines, const Scaling *scaling, const Features *coded,
                     const double *centres, double factor, RampTable *table);

/* Returns the squared length of what has no place in the line. Up to RAMP_PADDING reals after the line become 0. */
double ramp_table_code(const RampTable *table, const Row *row, void *line);

#endif
