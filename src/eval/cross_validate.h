#ifndef ACCGEN_EVAL_CROSS_VALIDATE_H
#define ACCGEN_EVAL_CROSS_VALIDATE_H

#include "transfer/method.h"

/* labels[r] gets row r's prediction by a model that was fitted, from the first step, on the other folds. */
bool cross_validate(Run *run, const Request *request, size_t n_folds, double *labels);

#endif
