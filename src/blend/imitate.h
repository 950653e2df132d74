/* Fits coefficients on given vectors to the values of another function, by least squares. */
#ifndef ACCGEN_BLEND_IMITATE_H
#define ACCGEN_BLEND_IMITATE_H

#include "blend/places.h"

/* `term` comes with its kernel, scaling and vectors. It gets the coefficients, and `rho` the offsets, with which it
 * takes the place of `part` in `whole`, at the points and between them. */
bool imitate(Run *run, const Model *part, const ClassRows *points, const Model *whole, Term *term, double *rho);

#endif
