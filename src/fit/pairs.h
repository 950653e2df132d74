/* Solves every pair of a plan's classes, side by side, over one kernel matrix. */
#ifndef ACCGEN_FIT_PAIRS_H
#define ACCGEN_FIT_PAIRS_H

#include "fit/plan.h"
#include "predict/probability.h"
#include "solver/solver.h"

typedef struct {
    size_t first, second, rows;
    double rho, objective;
    double nu; /* NaN unless all rows have the same bound */
    size_t iterations, vectors, bounded_vectors;
    bool converged;
    Sigmoid sigmoid;
} PairResult;

typedef struct {
    double *coefficients; /* per row, one against each other class */
    double *mixes;        /* per pair */
    PairResult *pairs;
} PairResults;

typedef struct {
    const Plan *plan;
    const Settings *settings;
    KernelMatrix *matrix;
    double progress; /* its part of the call's */
} PairsTask;

/* The problem that the plan sets for two classes, and the same as the solver takes it. */
bool pair_pose(Run *run, Arena *arena, const Plan *plan, size_t first, size_t second, Pair *pair);
Problem pair_problem(const Pair *pair, KernelMatrix *matrix, const Settings *settings);
/* By the plan's own means, if it has any. */
bool pair_solve(Run *run, const Plan *plan, const Pair *pair, const Problem *problem, Solution *solution);

bool pair_results_new(Run *run, Arena *arena, const Plan *plan, PairResults *results);
bool pairs_solve(Run *run, const PairsTask *task, const PairResults *results);

#endif
