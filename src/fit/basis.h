/* Features whose dot products give a kernel, from its values at some landmarks (Williams and Seeger 2001). The kernel
 * is
 *
 *     linear (x - m).(z - m) + radial exp(-gamma |x - z|^2),  where m is the landmarks' mean.
 *
 * Landmarks that the others account for are left out. */
#ifndef ACCGEN_FIT_BASIS_H
#define ACCGEN_FIT_BASIS_H

#include "data/rows.h"
#include "kernel/lines.h"

typedef struct {
    double linear, radial, gamma;
} MixedKernel;

typedef struct {
    MixedKernel kernel;
    size_t count;
    const Row *landmarks; /* scaled */

    double *offsets; /* per landmark: its squared distance to their mean */
    double variance; /* of the landmarks */
    size_t *pivots;  /* the landmarks that are used */
    Lines factor;    /* of the kernel among those; its width is the number of features */
} Basis;

bool basis_open(Run *run, Arena *arena, MixedKernel kernel, const Row *landmarks, size_t count, Basis *basis);

/* Writes the features of rows[i] at the start of lines[i]. */
bool basis_features(Run *run, const Basis *basis, const Row *rows, size_t count, double *const *lines);

/* Adds the function that has these weights on the features, which it uses up, to coefficients on each landmark z: of
 * exp(-gamma |x - z|^2), and of z.(x - m). */
void basis_add_coefficients(const Basis *basis, double *weights, double *radial, double *linear);

#endif
