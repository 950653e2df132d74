/* The basis in white coordinates, where the prior makes the weights independent, with the variance 1. A radial part
 * with U' U = K then has the functions sqrt(variance) U'^-1 k, which are far from parallel, so floats can hold their
 * sums of products. The constant stays as it is. */
#ifndef ACCGEN_LEARN_WHITENING_H
#define ACCGEN_LEARN_WHITENING_H

#include "learn/basis.h"

/* Each of these changes the lines in place. Sums are a gradient, or anything else that is a sum of rows of a design. */
bool whiten_weights(Run *run, const Basis *basis, const Lines *weights);
void unwhiten_weights(const Basis *basis, const Lines *weights);
void whiten_sums(const Basis *basis, const Lines *sums);

/* From a design's dense values to a line for each function, in floats. */
bool whiten_values(Run *run, Arena *arena, const Basis *basis, const Reals *values, Panels *white);

#endif
