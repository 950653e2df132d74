/* Most rows of a large pair end far outside the margin, and quantised kernel values are enough to show that. So
 * quantised solves, on a sample and then on the rows near its margin, find the candidates, and the problem is solved
 * exactly on those. Every other row is then checked: in bytes, and exactly if it is within the quantised values' error
 * bound of the margin. Any that violates it becomes a candidate too. */
#ifndef ACCGEN_SOLVER_SCREENING_H
#define ACCGEN_SOLVER_SCREENING_H

#include "solver/levels.h"

bool screening_suits(const Problem *problem);

/* Its decisions are rough. Where screening does not pay or is not precise enough, it returns false and leaves a start.
 */
bool solve_screened(Solver *solver, Solution *solution);

#endif
