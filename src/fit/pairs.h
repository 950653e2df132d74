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
    bool converged, screened;
    Sigmoid sigmoid;
    double noise, *density_marks; /* the latter is the caller's room, or NULL if there are too few rows for it */
} PairResult;

typedef struct {
    double *coefficients; /* per row, one against each other class */
    double *mixes;        /* per pair */
    PairResult *pairs;
} PairResults;

/* How a plan is fitted. The arrays are by pair_entry, and may be NULL. */
typedef struct {
    const Settings *settings;
    double progress;       /* its part of the call's */
    const double *margins; /* y f(x) under a source, to start from; NaN where there is none */
    const double *starts;  /* or else a coefficient to start from, which in a classifier is its size */
    size_t n_sampled;      /* 0, or only the data's rows before this one are a fair sample */
} FitTask;

bool pair_results_new(Run *run, Arena *arena, const Plan *plan, PairResults *results);
bool pairs_solve(Run *run, const Plan *plan, KernelMatrix *matrix, const FitTask *task, const PairResults *results);

#endif
