/* Logistic regression with independent normal priors on its weights, by Newton's method. Its evidence is Laplace's
 * approximation (Rasmussen and Williams 2006, chapter 3). */
#ifndef ACCGEN_FIT_LOGISTIC_H
#define ACCGEN_FIT_LOGISTIC_H

#include "base/ranking.h"
#include "kernel/lines.h"

#include <math.h>

typedef struct {
    Run *run;
    Lines x; /* the caller fills these lines: the first class's rows, and then the second's */
    size_t n_first;
    const double *weights; /* per row */
    double *theta;         /* where a fit starts, and its result */
    double *values;        /* per row: the log odds of the first class under it */
    /* The curvature is kept from fit to fit, while the rows' own curvatures stay near those it was taken at. */
    Lines gram, factor;
    double *gram_curvatures;
    Lines by_row, by_weight; /* room */
} Logistic;

bool logistic_open(Run *run, Arena *arena, size_t n_first, size_t count, size_t width, const double *weights,
                   Logistic *logistic);

/* A variance of 0 holds a weight at its mean. */
bool logistic_fit(Logistic *logistic, const double *means, const double *variances, double *log_evidence);

/* After a fit: about what each row's log odds would be without that row. */
void logistic_leave_out(const Logistic *logistic, double *values);

/* The same without the row's whole group. `by_group` has the rows, with their groups as keys, in the order of those. Of
 * very many groups only some are left out, and the others get NaN. */
void logistic_leave_groups_out(const Logistic *logistic, const Ranked *by_group, double *values);

static inline double logistic_function(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}

/* Of a row whose own class has these log odds. */
static inline double log_likelihood(double log_odds) {
    return fmin(log_odds, 0) - log1p(exp(-fabs(log_odds)));
}

#endif
