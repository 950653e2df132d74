/* Solves every pair of a plan's classes, side by side, over one kernel matrix. */
#ifndef ACCGEN_MODEL_PAIRS_H
#define ACCGEN_MODEL_PAIRS_H

#include "model/plan.h"
#include "model/probability.h"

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
    PairResult *pairs;
} PairResults;

typedef struct {
    const Plan *plan;
    const Settings *settings;
    KernelMatrix *matrix;
    double cost;
    double share; /* of the call's progress */
} PairsTask;

bool pair_results_new(Run *run, Arena *arena, const Plan *plan, PairResults *results);
bool pairs_solve(Run *run, const PairsTask *task, const PairResults *results);

#endif
