/* Labels for two classes by a limit on the probability of one. */
#ifndef ACCGEN_PREDICT_THRESHOLD_H
#define ACCGEN_PREDICT_THRESHOLD_H

#include "predict/predict.h"

/* As model_predict. `rule` is P or LABEL=P: that class, or else the one that sorts last, is given where its
 * probability is P or more. */
bool predict_by_threshold(Run *run, const Model *model, const Dataset *data, const char *rule, Predictions out);

/* Of two. */
size_t class_that_sorts_last(const Model *model);

/* The same, unless `positive` names one. NO_CLASS on failure. */
size_t event_class(Run *run, const Model *model, const char *positive);

#endif
