/* Models that hold no row: each vector is the mean of at least settings->blend rows (microaggregation, Domingo-Ferrer
 * and Mateo-Sanz 2002), and nothing else in the model comes from fewer. */
#ifndef ACCGEN_BLEND_BLEND_H
#define ACCGEN_BLEND_BLEND_H

#include "fit/fit.h"

/* On the scaled plan: drops the features that few rows have, and fits the scaling again without single extremes. */
bool blend_prepare(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan);

/* Stands in for fit_model. NULL on failure. */
Model *blend_fit(Run *run, Arena *arena, const Plan *plan, FitTask task);

/* On the finished model: takes rare categories and single extremes out of its table's layout. */
bool blend_layout(Run *run, Arena *arena, const Plan *plan, size_t least, Model *model);

#endif
