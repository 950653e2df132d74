/* What is refused or warned of before any training. */
#ifndef ACCGEN_TRAIN_CHECK_H
#define ACCGEN_TRAIN_CHECK_H

#include "transfer/methods/registry.h"

/* The request's columns must be aligned. */
bool check_request(Run *run, const Request *request);

/* Why the request's method cannot train on it, or NULL. `divisor` lowers its limit on rows. */
const char *method_objection(const Request *request, const Classes *classes, size_t divisor, char *room, size_t size);

#endif
