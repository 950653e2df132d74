/* What some values on the sample are worth as a guide, with their best slope. */
#ifndef ACCGEN_TRANSFER_GUIDE_CALIBRATION_H
#define ACCGEN_TRANSFER_GUIDE_CALIBRATION_H

#include "learn/training.h"

typedef enum {
    VALUES_TRUE,   /* log odds, or values that may be in the data's units */
    VALUES_SCORES, /* on any scale */
} ValueKind;

typedef struct {
    double log_factor;   /* Bayes's, against knowing only the classes' shares or the mean; NaN for constant values */
    double slope;        /* 1 where they may stand as they are */
    bool is_rescaled;    /* they may not */
    double strength;     /* their spread, under the slope */
    double correlation;  /* with a value */
    double *class_gains; /* per class: its rows' part in the factor */
} Calibration;

/* Only the outputs with a factor other than 0 count, and only those classes' rows. */
bool calibrate_values(Run *run, Arena *arena, const Training *training, const Lines *values, const double *factors,
                      ValueKind kind, Calibration *calibration);

#endif
