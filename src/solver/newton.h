/* Newton's method on the weights, for a linear problem with few features. The columns' scales do not slow it. */
#ifndef ACCGEN_SOLVER_NEWTON_H
#define ACCGEN_SOLVER_NEWTON_H

#include "solver/primal.h"

/* It may give up where rounding hides the optimum. It leaves the primal measured. */
bool solve_by_newton(Primal *primal);

#endif
