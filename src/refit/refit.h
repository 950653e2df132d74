/* Fits the coefficients of a model of means again, to far more rows than made it. Time grows linearly with those. */
#ifndef ACCGEN_REFIT_REFIT_H
#define ACCGEN_REFIT_REFIT_H

#include "refit/sums.h"

/* `sample` is what the model was trained on. A model without a radial term stays as it is. It may gain
 * grids, within `most_vectors` unless that is 0. */
bool refit_model(Run *run, const Dataset *sample, AllRows all, size_t most_vectors, double progress, Model *model);

/* What a summer adds up over blocks of rows. */
bool refit_sums(Run *run, const Model *model, const Dataset *data, size_t pair, const double *point, size_t size,
                double *sums);

#endif
