/* The one way from a dataset to a model, by any method. A call prepares its request once, and may then train on it, or
 * on its folds, many times. */
#ifndef ACCGEN_TRAIN_TRAIN_H
#define ACCGEN_TRAIN_TRAIN_H

#include "train/gathered.h"
#include "transfer/methods/registry.h"

/* Puts the data and the sources in the same columns, and checks them. The request then lives in `arena`. */
bool prepare_request(Run *run, Arena *arena, Request *request);

/* What an automatic method does unless the settings say how to weigh classes. */
void balance_unless_weighted(Settings *settings, const Dataset *data);

/* Selects rows, scales, plans, tunes and fits. NULL on failure. */
Model *train_round(Run *run, const Request *given, Round round);

static inline Model *train_model(Run *run, const Request *request) {
    return train_round(run, request, (Round){0});
}

#endif
