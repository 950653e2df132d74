/* With many rows, the labels show how much each column should count in the kernel's distances. */
#ifndef ACCGEN_TUNE_SPREADS_H
#define ACCGEN_TUNE_SPREADS_H

#include "fit/plan.h"

/* Replaces the plan's scaling by one whose spreads are learnt, if that fits clearly better. The rows are not scaled
 * again. */
bool learn_spreads(Run *run, Arena *arena, uint64_t seed, Plan *plan);

#endif
