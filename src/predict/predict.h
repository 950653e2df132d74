/* From decision values to labels and probabilities. */
#ifndef ACCGEN_PREDICT_PREDICT_H
#define ACCGEN_PREDICT_PREDICT_H

#include "predict/predictor.h"

/* As accgen_predict's outputs. Each may be NULL. */
typedef struct {
    double *labels, *decisions, *probabilities;
} Predictions;

/* `progress` is this work's part of the call's progress. */
bool model_predict(Run *run, const Model *model, const Dataset *data, Predictions out, double progress);

/* Warns if a sample of the rows lies plainly far from those that the model was trained on. */
bool warn_if_far(Run *run, const Model *model, const Dataset *data);

/* Another program's model does not say how its rows were scaled. This refuses rows that plainly were not. */
bool check_scale_of_rows(Run *run, const Model *model, const Dataset *data);

/* The labels that go with finite decision values of the data's rows. */
bool model_label_decisions(Run *run, const Model *model, const Dataset *data, double *decisions, double *labels);

#endif
