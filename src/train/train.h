/* Training from start to end, by any method. */
#ifndef ACCGEN_TRAIN_TRAIN_H
#define ACCGEN_TRAIN_TRAIN_H

#include "transfer/methods/method.h"

/* Gives the rows of classes of weight 0 that weight, and aligns the columns. It comes before all else, and the request
 * then lives in `arena`. */
bool prepare_request(Run *run, Arena *arena, Request *request);

/* Refuses what cannot be trained, and reports on the classes. It comes once, before any training. */
bool check_request(Run *run, const Request *request);

/* Warns of sources that were trained on the data's own rows. */
bool check_overlap(Run *run, const Request *request);

/* Why the request's method cannot train on it, or NULL. `divisor` lowers its limit on rows. */
const char *method_objection(const Request *request, const Classes *classes, size_t divisor, char *room, size_t size);

/* What an automatic method does unless the settings say how to weigh classes. */
void balance_unless_weighted(Settings *settings, const Dataset *data);

/* NULL on failure. */
Model *train_model(Run *run, const Request *given);

#endif
