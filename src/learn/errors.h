/* From a model's errors on rows that it did not learn from, to what it says of its own uncertainty. */
#ifndef ACCGEN_LEARN_ERRORS_H
#define ACCGEN_LEARN_ERRORS_H

#include "learn/evidence.h"
#include "model/model.h"

typedef struct {
    const Training *training;
    const Posterior *posterior;
    const Uncertainty *earlier; /* the leading source's, or NULL */
} Fitted;

/* Gives the model its uncertainty, unless too few rows were held out. It must have its profile. */
bool uncertainty_fit(Run *run, const Fitted *fitted, Model *model);

#endif
