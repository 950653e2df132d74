/* LIBSVM's other types of SVM, as problems for the one solver. */
#ifndef ACCGEN_FIT_DUALS_H
#define ACCGEN_FIT_DUALS_H

#include "fit/plan.h"
#include "solver/solver.h"

/* Solves a posed pair of the plan's type. Those with nu ignore the start. */
bool solve_dual(Run *run, const Plan *plan, const Pair *pair, Problem problem, Solution *solution);

/* Makes a valid start of any betas. */
void dual_start(const Plan *plan, const Pair *pair, const double *bound, double *beta);

#endif
