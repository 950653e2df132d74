/* The last step of a fit. Means of rows take the place of the vectors (microaggregation, Domingo-Ferrer and Mateo-Sanz
 * 2002), and get the coefficients that keep the function best. So a model holds no row, or has a size that was set. */
#ifndef ACCGEN_BLEND_BLEND_H
#define ACCGEN_BLEND_BLEND_H

#include "blend/blending.h"

/* Changes the fitted model. With `is_kept` it also gets what its file needs: a profile, and a layout to match. */
bool blend_finish(Run *run, const Blending *blending, bool is_kept, Model *model);

/* The same for a copy of any model, whose vectors are then all the rows that are known. NULL on failure. */
Model *blend_copy(Run *run, const Model *model, size_t least, size_t most_vectors);

#endif
