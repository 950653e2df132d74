/* Codes rows by ramps straight into lines of floats. For many rows that is several times as fast as scaling_apply. */
#ifndef ACCGEN_DATA_RAMP_TABLE_H
#define ACCGEN_DATA_RAMP_TABLE_H

#include "data/scaling.h"

/* A line has `factor` (coded - centre) for each of some coded features. */
typedef struct {
    const Scaling *scaling;
    const Features *coded;
    double factor;
    size_t *starts; /* per slot of the scaling: the place of its first ramp in a line */
    double *lows, *highs, *at_zero, *factors, *centres; /* per place; the last two have the factor in them */
    float *blank;                                       /* the line of a row of zeros */
} RampTable;

/* Borrows the scaling, which has ramps, and the features. False if memory fails. */
bool ramp_table_open(Arena *arena, const Scaling *scaling, const Features *coded, const double *centres, double factor,
                     RampTable *table);

/* Returns the squared length of what has no place in the line. */
double ramp_table_code(const RampTable *table, const Row *row, float *line);

#endif
