/* Solves a problem on some of its variables, in one precision. */
#ifndef ACCGEN_SOLVER_LEVELS_H
#define ACCGEN_SOLVER_LEVELS_H

#include "kernel/rough_points.h"
#include "solver/problem.h"

typedef struct {
    const Submatrix *submatrix;
    size_t *variable_at; /* per position */
    Variables variables;
} Level;

/* Starts with its first three members set, and the rest 0. */
typedef struct {
    Run *run;
    const Problem *problem;
    size_t most_iterations, iterations;
    double tolerance;
    bool converged, stalled;
    bool needs_precision; /* it stopped, as rounding had become too great */
    bool has_gram;        /* the whole problem is one working set, and its kernel is in `smo` */
    Smo smo;
    size_t capacity; /* of a working set */
    Variables working;
    bool is_rough;
    double *rounding; /* per variable: of its kernel values, or a rough point's spread; NULL in double */
    double error_squares, error_sizes; /* sums over beta_i rounding_i */
    double overlap;                    /* the part of that error that reaches a typical row */
    double first_gap, progress;
} Solver;

/* `variables` has the one at each position, or is NULL for all of them. `betas` is per variable: a start that is 0
 * outside those, and then the result. The level takes its memory from the arena. */
bool level_solve(Solver *solver, Arena *arena, const Submatrix *submatrix, const size_t *variables, double *betas,
                 Level *level);

/* Fills in all but the betas and the iterations. */
void level_read(const Solver *solver, const Level *level, Solution *solution);

#endif
