/* From a plan to the solution of one pair of classes. */
#ifndef ACCGEN_FIT_PAIR_H
#define ACCGEN_FIT_PAIR_H

#include "fit/plan.h"

/* The problem that the plan sets for two classes, and the same as the solver takes it. */
bool pair_pose(Run *run, Arena *arena, const Plan *plan, size_t first, size_t second, Pair *pair);
Problem pair_problem(const Plan *plan, const Pair *pair, KernelMatrix *matrix, const Settings *settings);
/* By the plan's own means, if it has any. */
bool pair_solve(Run *run, const Plan *plan, const Pair *pair, const Problem *problem, Solution *solution);

/* The plain kernel among a problem's variables, in double, for the methods that SMO cannot solve. NULL on failure. */
double **pair_whole_kernel(Run *run, Arena *arena, const Problem *problem);

#endif
