/* From a request to a plan. */
#ifndef ACCGEN_TRAIN_PLANNING_H
#define ACCGEN_TRAIN_PLANNING_H

#include "transfer/methods/registry.h"

/* Selects rows, scales them and lets the method plan. The data and the sources must have the same columns. */
bool plan_request(Run *run, Arena *arena, const Request *request, Plan *plan);

#endif
