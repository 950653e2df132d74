/* Fits coefficients on given vectors to the values of another function, by least squares. */
#ifndef ACCGEN_BLEND_IMITATE_H
#define ACCGEN_BLEND_IMITATE_H

#include "blend/sites.h"

/* Values are by coefficient_index. */
typedef struct {
    const Sites *sites;
    const bool *is_used;   /* per vector of the term: the pairs that it is for */
    const Model *model;    /* whose function is kept */
    const double *whole;   /* its values at the sites */
    const double *targets; /* those less what the terms that stay give */
} Imitation;

/* `term` comes with its kernel, scaling and vectors, and gets its coefficients. `rho` gets the offsets, and `loss` the
 * weighted squares that are left. */
bool imitate(Run *run, const Imitation *imitation, Term *term, double *rho, double *loss);

#endif
