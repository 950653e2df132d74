/* The one list of methods. Training, tuning, compare, the options and the help all read it. */
#ifndef ACCGEN_TRANSFER_METHODS_REGISTRY_H
#define ACCGEN_TRANSFER_METHODS_REGISTRY_H

#include "transfer/methods/method.h"

extern const Method METHOD_NONE, METHOD_ACCGEN, METHOD_AUTO, METHOD_ASVM, METHOD_PMT, METHOD_MMKT, METHOD_GREEDYTL,
    METHOD_MTSVM, METHOD_HMCA, METHOD_SVMPLUS, METHOD_CARRIED;

/* These are not in the list: two train on guesses, and the others stand for listed ones where there are no classes.
 * Their number is the count of the listed ones. */
extern const Method METHOD_GUESSED, METHOD_GUESSED_ALONE, METHOD_CARRIED_GUESSES, METHOD_CARRIED_REGRESSION,
    METHOD_AUTO_ONE_CLASS;

/* The methods in a fixed order; NULL past the last. */
const Method *method_at(size_t index);
size_t method_count(void);
size_t method_number(const Method *method);
/* The one that the settings name, or else the usual one for the request. */
const Method *method_of(const Request *request);

/* Whether it keeps the classes of the sources that it uses, and always gives probabilities. */
static inline bool method_judges_classes(const Method *method) {
    return method == &METHOD_AUTO || method == &METHOD_CARRIED;
}

/* One of the method's own options, or its default. */
double method_option(const Method *method, const Settings *settings, size_t index);

/* The least number of rows in a mean; below 2 if rows may stay. */
size_t blend_of(const Request *request);

/* Among auto's options. The first place is that of its parameter. */
enum { AUTO_SVM_SHARE = 1 };

#endif
