/* What is refused or warned of before any training. */
#ifndef ACCGEN_TRAIN_CHECK_H
#define ACCGEN_TRAIN_CHECK_H

#include "transfer/methods/registry.h"

/* The request's columns must be aligned. */
bool check_request(Run *run, const Request *request);

/* Why the request's method cannot train on it, or NULL. `divisor` lowers its limit on rows. */
const char *method_objection(const Request *request, const Classes *classes, size_t divisor, char *room, size_t size);

/* The same for the request's type of SVM. */
const char *type_objection(const Request *request);
bool check_type(Run *run, const Request *request);

/* Lowers *largest to the largest nu with which nu-SVC can train on the data. */
bool find_largest_nu(Run *run, const Dataset *data, double *largest);

/* Refuses a nu above that. `where` ends the first words. */
bool check_nu(Run *run, double nu, double largest, const char *where);

#endif
