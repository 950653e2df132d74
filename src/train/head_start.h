/* Lets the solver start from what the sources say of each row. */
#ifndef ACCGEN_TRAIN_HEAD_START_H
#define ACCGEN_TRAIN_HEAD_START_H

#include "transfer/request.h"

/* The margins for a FitTask, or NULL on failure. Each pair takes those of the source with the least hinge loss on its
 * rows, if that is less than the loss of f = 0. */
const double *head_start_find(Run *run, Arena *arena, const Request *request, const Plan *plan);

#endif
