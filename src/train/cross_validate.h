#ifndef ACCGEN_TRAIN_CROSS_VALIDATE_H
#define ACCGEN_TRAIN_CROSS_VALIDATE_H

#include "predict/forecasts.h"

#include "transfer/request.h"

/* What training has cost so far, and what it has given beside labels. The iterations leave out those of tuning. */
typedef struct {
    size_t models, iterations;
    double seconds;
    unsigned scalings;    /* a bit for each kind that a model had */
    Forecasts *forecasts; /* or NULL: gathers the probabilities, if the models have them */
} Effort;

bool train_and_label(Run *run, const Request *request, const Dataset *test, double *labels, Effort *effort);

/* labels[r] gets row r's prediction by a model that was fitted, from the first step, on the other folds. */
bool label_held_out(Run *run, const Request *request, const size_t *fold_of, size_t n_folds, double *labels,
                    Effort *effort);

/* The same after dealing the folds. */
bool cross_validate(Run *run, const Request *request, size_t n_folds, double *labels, Forecasts *forecasts);

#endif
