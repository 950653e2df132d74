/* Problems whose offset is not free. Their dual has no equality constraint, and the solver keeps whatever sum of betas
 * it starts with. So this looks for the sum at which the solver's own offset is the one that the problem asks for. */
#ifndef ACCGEN_SOLVER_OFFSET_H
#define ACCGEN_SOLVER_OFFSET_H

#include "solver/solver.h"

/* The offset is -rho = anchor + softness x the sum of the betas. The solution must have room for decisions. */
bool solve_anchored(Run *run, const Problem *problem, double anchor, double softness, Solution *solution);

#endif
