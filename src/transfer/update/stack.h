/* Weighs the SVM against the update, by how well each predicts rows that it has not seen (Wolpert 1992). */
#ifndef ACCGEN_TRANSFER_UPDATE_STACK_H
#define ACCGEN_TRANSFER_UPDATE_STACK_H

#include "transfer/update/update.h"

typedef struct {
    double share;             /* the SVM's, in the log odds */
    double *slopes, *offsets; /* per pair: the SVM's own log odds are slope f + offset */
    double skill;             /* the share of the classes' Brier score that the mix takes off, on those rows */
} Stack;

/* `held_out` has y f(x) by the plan's pair_entry, or NaN. Without an update, which is on `own`, the SVM has all.
 * Otherwise its share is found unless `share` is a number. */
bool stack_fit(Run *run, Arena *arena, const Request *request, const Plan *plan, const double *held_out,
               const Plan *own, const Update *update, double share, Stack *stack);

#endif
