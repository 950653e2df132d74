/* The last step of a fit. Means of rows take the place of the vectors (microaggregation, Domingo-Ferrer and Mateo-Sanz
 * 2002), and get the coefficients that keep the function best. So a model holds no row, or has a size that was set. */
#ifndef ACCGEN_BLEND_BLEND_H
#define ACCGEN_BLEND_BLEND_H

#include "blend/rare_values.h"

/* Changes the fitted model. With `is_kept` it also gets what its file needs: a profile, and a layout to match. */
bool blend_finish(Run *run, const Blending *blending, bool is_kept, Model *model);

/* For a model that is made of means from the start, the steps before and after its fit. The first gives the blending
 * `plan`, as a copy of its own that shows no rare value. blend_layout follows the second. */
bool blend_hide_rarities(Run *run, Arena *arena, Blending *blending, Plan *plan, Rarities *rare, Model *model);
bool blend_profile(Run *run, Arena *arena, const Blending *blending, Model *model);

/* Refuses a model with more vectors than it may have. */
bool check_size(Run *run, const Blending *blending, const Model *model);

/* Records what it cost to cut the original down, on a sample of the rows. */
bool measure_reduction(Run *run, const Dataset *data, const Model *original, Model *model);

/* blend_finish for a copy of any model, whose vectors are then all the rows that are known. NULL on failure. */
Model *blend_copy(Run *run, const Model *model, size_t least, size_t most_vectors);

#endif
