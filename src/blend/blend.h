/* Models that hold no row: each vector is the mean of at least settings->blend rows (microaggregation, Domingo-Ferrer
 * and Mateo-Sanz 2002), and nothing else in the model comes from fewer. */
#ifndef ACCGEN_BLEND_BLEND_H
#define ACCGEN_BLEND_BLEND_H

#include "fit/plan.h"

/* On the scaled plan: drops the features that few rows have, and fits the scaling again without single extremes. */
bool blend_prepare(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan);

/* On the fitted model: means take the place of its rows, and keep its function as well as they can. */
bool blend_terms(Run *run, const Plan *plan, size_t least, Model *model);

/* The same for the terms that come from sources, if those gave more than `most` vectors. */
bool limit_source_vectors(Run *run, const Plan *plan, size_t least, size_t most, Model *model);

/* On the finished model: takes rare categories and single extremes out of its table's layout. */
bool blend_layout(Run *run, Arena *arena, const Plan *plan, size_t least, Model *model);

#endif
