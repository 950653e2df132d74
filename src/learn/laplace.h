/* The most probable function on a sample of rows, through their kernel, and Laplace's approximation of its evidence
 * (Rasmussen and Williams 2006, chapter 3):
 *
 *     f = mean + b guide + K a,    b ~ N(0, slope_variance),    K = offset_variance + the sum of variance x kernel.
 *
 * The curvature is taken as one number for each row, so one factorisation serves any number of classes. For a value,
 * the variances are in units of the noise's, which is integrated out. */
#ifndef ACCGEN_LEARN_LAPLACE_H
#define ACCGEN_LEARN_LAPLACE_H

#include "kernel/cholesky.h"
#include "learn/likelihood.h"

enum { N_KERNELS = 2 };

typedef struct {
    Examples examples;
    const Lines *mean, *guide; /* per output and example; the second may be NULL */
    double slope_variance, offset_variance, variances[N_KERNELS];
    Reals kernels[N_KERNELS]; /* among the examples; zeros where the variance is 0 */
    const size_t *picks;      /* the examples that are fitted; rising, or NULL for all */
    size_t n_picked;
    const Lines *start; /* coefficients, or NULL */
    bool wants_evidence;
} Process;

typedef struct {
    Lines coefficients, values; /* per output and example */
    double slope;
    double log_evidence;
    double noise;        /* its variance; 1 for classes */
    Cholesky covariance; /* K + 1 / curvature */
} Mode;

bool laplace_fit(Run *run, Arena *arena, const Process *process, Mode *mode);

#endif
