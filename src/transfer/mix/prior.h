/* Sources without rows help auto through their decision values. Their weighted mean F is a start that the SVM corrects:
 * f = strength F + v.phi(x) + b. Each source's values are first brought to a spread of 1 on the pair's own rows. */
#ifndef ACCGEN_TRANSFER_MIX_PRIOR_H
#define ACCGEN_TRANSFER_MIX_PRIOR_H

#include "solver/solver.h"
#include "transfer/measure/evidence.h"

typedef struct {
    size_t n_sources;
    Model *models;  /* per source, in the plan's classes; without terms unless it has a part */
    double *parts;  /* per pair, then source: its factor in F */
    double *values; /* F, by pair_entry */
} Prior;

/* Takes the sources without rows that the records use. prior->values stays NULL if there is none. */
bool prior_form(Run *run, Arena *arena, const Request *request, const Evidence *evidence, const Plan *plan,
                Prior *prior);

/* Measures F on the plan's rows. */
bool prior_evaluate(Run *run, Arena *arena, const Plan *plan, Prior *prior);

/* Solves a pair whose function starts as `factor` times these values, which are by pair_entry. */
bool solve_from_values(Run *run, Arena *arena, const Plan *plan, const Pair *pair, const double *values, double factor,
                       Problem problem, Solution *solution);

#endif
