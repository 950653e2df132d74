/* Which of a plan's settings are searched. */
#ifndef ACCGEN_TRAIN_TUNING_H
#define ACCGEN_TRAIN_TUNING_H

#include "transfer/methods/registry.h"

/* Chooses those that the user left open. It takes its part of request->progress. */
bool tune_plan(Run *run, Request *request, Plan *plan);

#endif
