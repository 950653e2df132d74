/* From a plan to a model. */
#ifndef ACCGEN_FIT_FIT_H
#define ACCGEN_FIT_FIT_H

#include "fit/pairs.h"

/* The plan's classes, columns and records, with one empty term and no function yet. NULL on failure. */
Model *model_of_plan(Run *run, const Plan *plan);

/* Reports each pair to the listener, in order. NULL on failure. */
Model *fit_model(Run *run, const Plan *plan, const FitTask *task);

/* Warns if the RBF kernel that gave this model is nearly constant or nearly diagonal on the rows. */
void check_gamma(Run *run, const Plan *plan, const Model *model);

#endif
