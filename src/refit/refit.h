/* Fits the coefficients of a model of means again, to far more rows than made it. Time grows linearly with those. */
#ifndef ACCGEN_REFIT_REFIT_H
#define ACCGEN_REFIT_REFIT_H

#include "model/model.h"

/* All the rows: at hand, or else behind a function that gives their sums. */
typedef struct {
    const Dataset *data;
    accgen_summer summer;
    void *user;
} AllRows;

/* `sample` is what the model was trained on. A model without a radial term stays as it is. */
bool refit_model(Run *run, const Dataset *sample, AllRows all, double progress, Model *model);

/* What a summer adds up over blocks of rows. */
bool refit_sums(Run *run, const Model *model, const Dataset *data, size_t pair, const double *point, size_t size,
                double *sums);

#endif
