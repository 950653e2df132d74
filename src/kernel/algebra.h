/* Products of matrices that are kept as lines. */
#ifndef ACCGEN_KERNEL_ALGEBRA_H
#define ACCGEN_KERNEL_ALGEBRA_H

#include "kernel/lines.h"

/* out = A B', and out += A B. If A has more than a few lines, the product is in B's reals. */
bool lines_multiply_transposed(Run *run, const Lines *a, Reals b, const Lines *out);
bool lines_add_product(Run *run, const Lines *a, Reals b, const Lines *out);

/* Adds the upper triangle of X' W X, whose products are in X's reals. Entries to the left of it may change too. */
bool lines_add_gram(Run *run, Reals x, const double *weights, const Lines *gram);

#endif
