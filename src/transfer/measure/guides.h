/* What regression sources are worth, by Bayesian averaging of Gaussian processes
 *
 *     y = a + b g(x) + smooth(x) + trend(x) + noise.
 *
 * The guide g is nothing, the sources' mean, or their mean weighted by how well each follows the values. Its slope b is
 * either open, as for other units, or near 1; and then a may be near 0. docs/methods.md has the priors. */
#ifndef ACCGEN_TRANSFER_MEASURE_GUIDES_H
#define ACCGEN_TRANSFER_MEASURE_GUIDES_H

#include "transfer/sources/sources.h"

typedef struct {
    size_t count, n_sources;
    const Row *rows; /* scaled */
    const double *values;
    double *const *predictions; /* per source: one for each row, or NULL if it has no say */
    const Source *sources;
    const Row *unscaled; /* or NULL, for no trend */
} GuideData;

/* f(x) = the sum of mix_s s(x) + the sum of coefficient_i exp(-gamma |x - x_i|^2) + trend . x - rho */
typedef struct {
    double *correlations; /* per source, with the values */
    double *mix;          /* per source; 0 for one that adds too little */
    double *coefficients; /* per row */
    Row trend;            /* on the unscaled features; empty unless a source is used */
    double gamma, rho;
} GuideFit;

bool guides_fit(Run *run, Arena *arena, const GuideData *data, GuideFit *fit);

#endif
