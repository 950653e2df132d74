/* Solves a problem on some of its variables, in one precision. */
#ifndef ACCGEN_SOLVER_LEVELS_H
#define ACCGEN_SOLVER_LEVELS_H

#include "solver/problem.h"
#include "solver/rounding.h"
#include "solver/variables.h"

typedef struct {
    Submatrix *submatrix;
    size_t *variable_at; /* per position */
    Variables variables;
    size_t capacity; /* of a working set */
    Gram *gram;      /* while it is being solved */
    GramRoom room;   /* for that, if the caller lends any */
} Level;

/* Starts with its first three members set, and the rest 0. */
typedef struct {
    Run *run;
    const Problem *problem;
    size_t most_iterations, iterations;
    double tolerance;
    bool converged, stalled;
    bool needs_precision; /* it stopped, as rounding had become too great */

    Rounding rounding;
    double first_gap, progress;
} Solver;

/* `variables` has the one at each position, or is NULL for all of them. `betas` is per variable: a start that is 0
 * outside those, and then the result. Variables whose gram fits in `room` are one working set, whatever their rows are
 * like. The level takes its other memory from the arena. */
bool level_solve(Solver *solver, Arena *arena, Submatrix *submatrix, const size_t *variables, GramRoom room,
                 double *betas, Level *level);

/* Fills in all but the betas and the iterations. */
void level_read(const Solver *solver, const Level *level, Solution *solution);

/* The same from any variables, and but for `widened`. `variable_at` is NULL if they are all there, in order. */
void solver_read(const Solver *solver, const Variables *variables, const size_t *variable_at, Solution *solution);

bool solver_must_stop(Solver *solver);
void solver_report_progress(Solver *solver, double gap);

#endif
