/* The sample's rows, and then the sources' points, on the basis; and least squares fits to values there. */
#ifndef ACCGEN_TRANSFER_GUIDE_SITES_H
#define ACCGEN_TRANSFER_GUIDE_SITES_H

#include "learn/design.h"
#include "transfer/guide/points.h"

typedef struct {
    const Training *training;
    const CarriedPoints *points;
    const Basis *basis;
    Row *rows;
    Design design;
    Lines kernel;
    Lines exact; /* the same if the basis had a function at every site; or that very one */
} Sites;

/* With one of them, it stands for the other too. */
typedef enum { KERNEL_OF_BASIS, KERNEL_EXACT, KERNEL_BOTH } SiteKernels;

/* Scales the basis's prior to the usual size, and returns the factor that it was too large by. NaN on failure. */
double sites_open(Run *run, Arena *arena, const Training *training, const CarriedPoints *points, Basis *basis,
                  SiteKernels kernels, Sites *sites);

/* On the sample. */
bool sites_values(Run *run, const Sites *sites, const Lines *weights, const Lines *values);

/* Adds the function that has these coefficients on the sites, in the kernel plus a constant. */
bool sites_add_function(Run *run, const Sites *sites, const Lines *coefficients, double constant, const Lines *weights);

typedef struct {
    const Lines *targets;  /* per output and site */
    const double *noises;  /* per site: the least variance, in units of the prior's. An infinite one leaves it out. */
    const size_t *domains; /* per site, or NULL. The fit is for the first site's. */
    /* From 0 to 1: how far the targets peak at each site, as a narrow SVM's values do at its vectors. That much of the
     * variance that the means miss counts as noise (Snelson and Ghahramani 2006). */
    double peaks;
} Regression;

bool sites_add_fit(Run *run, const Sites *sites, const Regression *regression, const Lines *weights);

/* What such a fit gives each row of the sample when that row is left out. */
bool sites_leave_one_out(Run *run, const Sites *sites, const Regression *regression, const Lines *values);

#endif
