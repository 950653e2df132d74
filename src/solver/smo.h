/* Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005). */
#ifndef ACCGEN_SOLVER_SMO_H
#define ACCGEN_SOLVER_SMO_H

#include "solver/gram.h"
#include "solver/variables.h"

typedef struct {
    const Routines *routines;
    bool is_double;
    Gram *gram; /* the caller loads it */
    void *gain; /* reals */
    void *rise_bar[MOST_GROUPS], *fall_bar[MOST_GROUPS];
    int8_t *ways;      /* per variable: the sign of its last move in this working set, or 0 */
    double relaxation; /* a step's length over that of the exact one */
} Smo;

bool smo_open(Smo *smo, Arena *arena, const PointFormat *format, Gram *gram, size_t capacity);

/* Moves `beta` until the violation is under `tolerance`, and returns the number of iterations.
 * `gain` is left as it was: the steps are followed in the kernel's precision only. */
size_t smo_solve(Smo *smo, Variables *variables, double tolerance, size_t most_iterations);

#endif
