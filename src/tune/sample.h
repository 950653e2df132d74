/* A search solves the problem dozens of times, so with many rows it takes only some. */
#ifndef ACCGEN_TUNE_SAMPLE_H
#define ACCGEN_TUNE_SAMPLE_H

#include "fit/plan.h"

/* A copy of the plan, in which each class and each source keeps its share of the weight. */
bool plan_sample(Run *run, Arena *arena, const Plan *plan, uint64_t seed, Plan *sample);

#endif
