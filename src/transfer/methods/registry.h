/* The one list of methods. Training, tuning, compare, the options and the help all read it. */
#ifndef ACCGEN_TRANSFER_METHODS_REGISTRY_H
#define ACCGEN_TRANSFER_METHODS_REGISTRY_H

#include "transfer/methods/method.h"

extern const Method METHOD_NONE, METHOD_AUTO, METHOD_SVMPLUS;

/* These are not in the list: one trains on guesses, and the others are what auto means without classes. Their number
 * is the count of the listed ones. */
extern const Method METHOD_GUESSED, METHOD_AUTO_REGRESSION, METHOD_AUTO_ONE_CLASS;

/* The methods in a fixed order; NULL past the last. */
const Method *method_at(size_t index);
size_t method_count(void);
size_t method_number(const Method *method);
/* The one that the settings name, or else the usual one for the request. */
const Method *method_of(const Request *request);

/* The method's own options, with the defaults for those that were not given. */
void method_options(const Method *method, const Settings *settings, double *options);

#endif
