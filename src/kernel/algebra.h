/* Products of matrices that are kept as lines. */
#ifndef ACCGEN_KERNEL_ALGEBRA_H
#define ACCGEN_KERNEL_ALGEBRA_H

#include "kernel/lines.h"

/* With fewer lines on the left of a product, packing the right costs more than tiles gain. */
enum { LEAST_TILED = 6 };

/* out = A B', and out += A B. A tiled product is in B's reals, and any other in double. */
bool lines_multiply_transposed(Run *run, const Lines *a, Reals b, const Lines *out);
bool lines_add_product(Run *run, const Lines *a, Reals b, const Lines *out);

/* Adds the upper triangle of X' W X, whose products are in X's reals. Entries to the left of it may change too. */
bool lines_add_gram(Run *run, Reals x, const double *weights, const Lines *gram);

#endif
