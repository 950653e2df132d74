/* Solves a problem in the lowest precision that gives its optimum. */
#ifndef ACCGEN_SOLVER_SOLVER_H
#define ACCGEN_SOLVER_SOLVER_H

#include "solver/problem.h"
#include "solver/start.h"

bool solve(Run *run, const Problem *problem, Solution *solution);

#endif
