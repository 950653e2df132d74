/* The one way from a dataset to a model, by any method. A call prepares its request once, and may then train on it, or
 * on its folds, many times. */
#ifndef ACCGEN_TRAIN_TRAIN_H
#define ACCGEN_TRAIN_TRAIN_H

#include "train/gathered.h"
#include "transfer/methods/registry.h"

/* Checks the data and the sources. The request then lives in `arena`. */
bool prepare_request(Run *run, Arena *arena, Request *request);
/* The same before folds are made. They all get the table as a training on all of it would read it. */
bool prepare_folds(Run *run, Arena *arena, Request *request);

/* Judges the sources, plans, tunes and fits. NULL on failure. */
Model *train_round(Run *run, const Request *given, Round round);

/* The same in one round. Of a large table auto holds only a sample, and takes sums of the rest. */
Model *train_model(Run *run, const Request *request);

#endif
