/* A search solves the problem dozens of times, so with many rows it takes only some. */
#ifndef ACCGEN_TUNE_SAMPLE_H
#define ACCGEN_TUNE_SAMPLE_H

#include "fit/plan.h"

/* A copy of the plan, in which each class and each source keeps its share of the weight. */
bool plan_sample(Run *run, Arena *arena, const Plan *plan, uint64_t seed, Plan *sample);

/* The same with only the data's own rows, and at most about `most` of them. Their weights have a mean of 1. */
bool plan_sample_own(Run *run, Arena *arena, const Plan *plan, size_t most, uint64_t seed, Plan *sample);

#endif
