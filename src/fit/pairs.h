/* Solves every pair of a plan's classes, side by side, over one kernel matrix. */
#ifndef ACCGEN_FIT_PAIRS_H
#define ACCGEN_FIT_PAIRS_H

#include "fit/pair.h"
#include "predict/probability.h"

typedef struct {
    size_t first, second, rows;
    double rho, objective;
    double nu, cost, tube; /* whichever the solution settles; else NaN */
    size_t iterations, vectors, bounded_vectors;
    bool converged;
    Sigmoid sigmoid;
    double noise, *density_marks; /* the latter is the caller's room, or NULL if there are too few rows for it */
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

bool pair_results_new(Run *run, Arena *arena, const Plan *plan, PairResults *results);
bool pairs_solve(Run *run, const PairsTask *task, const PairResults *results);

#endif
