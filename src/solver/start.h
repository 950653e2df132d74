/* Starting points for the solver. The first class's variables come first. */
#ifndef ACCGEN_SOLVER_START_H
#define ACCGEN_SOLVER_START_H

#include <stddef.h>

/* Makes a valid start of any betas: cuts each to its bounds, and lightens the heavier class. */
void start_within_bounds(double *beta, const double *bound, size_t n_first, size_t count);

/* The same for betas of either sign. */
void start_within_tube_bounds(double *beta, const double *bound, size_t count);

/* Replaces each row's margin y f(x) under a similar model by a valid beta. A row inside the margin will probably end at
 * its bound, and one well outside at 0. */
void start_from_margins(double *beta, const double *bound, size_t n_first, size_t count);

#endif
