/* Rows that are gathered round by round from a set too large to hold. A plan is made from a fair sample, and the rows
 * that were picked because they violated a model join only the fit. */
#ifndef ACCGEN_TRAIN_GATHERED_H
#define ACCGEN_TRAIN_GATHERED_H

#include "transfer/request.h"

bool gathered_check(Run *run, const Request *request);

/* Takes the plan of the sample to all of the request's rows, with a start from its last model. */
bool gathered_join(Run *run, Arena *arena, const Request *request, Plan *plan);

#endif
