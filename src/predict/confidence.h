/* Ranges of values, and sets of labels, that hold the truth as often as is asked. */
#ifndef ACCGEN_PREDICT_CONFIDENCE_H
#define ACCGEN_PREDICT_CONFIDENCE_H

#include "data/dataset.h"
#include "model/model.h"

/* For a regression: what an error's scale is multiplied by, to give the range's ends. For classes: the least
 * probability of a possible label, in `low`. */
typedef struct {
    double low, high;
} Limits;

/* Refuses a model that knows nothing of its errors. */
bool confidence_limits(Run *run, const Model *model, double confidence, Limits *limits);

/* Two numbers for each row. */
bool predict_ranges(Run *run, const Model *model, const Dataset *data, double confidence, double *ranges);

/* Per row and class. */
bool predict_sets(Run *run, const Model *model, const Dataset *data, double confidence, unsigned char *possible);

#endif
