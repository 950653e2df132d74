/* Rows that are gathered round by round from a set too large to hold. A plan is made from a fair sample, and the rows
 * that were picked because they violated a model join only the fit. */
#ifndef ACCGEN_TRAIN_GATHERED_H
#define ACCGEN_TRAIN_GATHERED_H

#include "fit/fit.h"
#include "transfer/request.h"

/* {0} is a training on all the rows at once. */
typedef struct {
    size_t n_sampled;  /* this many first rows are a fair sample; the others were picked as hard */
    const Model *last; /* or NULL: a model of fewer of the rows, from which the solver starts */
} Round;

bool gathered_check(Run *run, const Request *request, size_t n_sampled);

/* Takes the plan of the sample to all of the data's rows, with a start from the last model. */
bool gathered_join(Run *run, Arena *arena, const Dataset *data, Round round, Plan *plan, FitTask *task);

#endif
