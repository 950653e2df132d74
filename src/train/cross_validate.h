#ifndef ACCGEN_TRAIN_CROSS_VALIDATE_H
#define ACCGEN_TRAIN_CROSS_VALIDATE_H

#include "predict/forecasts.h"

#include "data/folds.h"
#include "transfer/request.h"

/* What training has cost so far, and what it has given beside labels. The iterations leave out those of tuning. */
typedef struct {
    size_t models, iterations;
    double seconds;
    unsigned scalings;    /* a bit for each kind that a model had */
    Forecasts *forecasts; /* or NULL: gathers the probabilities, if the models have them */
} Effort;

/* Per row. `briers` may be NULL, and stays as it is for a model without probabilities. */
typedef struct {
    double *labels, *briers;
} Answers;

bool train_and_label(Run *run, const Request *request, const Dataset *test, Answers answers, Effort *effort);

/* Each row that a fold holds out is answered by a model that was fitted, from the first step, on that fold's training
 * rows. The others get NaN. */
bool label_held_out(Run *run, const Request *request, const Folds *folds, Answers answers, Effort *effort);

/* The same after dealing the folds. */
bool cross_validate(Run *run, const Request *request, size_t n_folds, double *labels, Forecasts *forecasts);

#endif
