/* The values of a basis's functions on some rows, and products with them. The values are floats. */
#ifndef ACCGEN_LEARN_DESIGN_H
#define ACCGEN_LEARN_DESIGN_H

#include "learn/basis.h"

typedef struct {
    Reals dense;
    const Row *coded; /* for the features that are not among those */
} Design;

bool design_new(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Design *design);

/* The floats that a row's dense values take. */
static inline size_t design_stride(const Basis *basis) {
    return round_up(basis->dense_width + RAMP_PADDING, MAX_LANES);
}

bool design_fill(Run *run, Arena *scratch, const Basis *basis, const Row *rows, size_t count, float *values);

/* Borrows the values. */
bool design_of_floats(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, const float *values,
                      Design *design);

/* values = weights design', and sums += slopes design. */
bool design_values(Run *run, const Basis *basis, const Design *design, const Lines *weights, const Lines *values);
bool design_add_sums(Run *run, const Basis *basis, const Design *design, const Lines *slopes, const Lines *sums);

/* The prior's covariance among the rows, without the constant. */
bool design_kernel(Run *run, Arena *arena, const Basis *basis, const Design *design, Lines *kernel);

/* The same if the radial parts had a function at every row, and not at the means. */
bool design_exact_kernel(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Lines *kernel);

/* Adds the weights whose function is that kernel times the coefficients. */
bool design_add_weights(Run *run, const Basis *basis, const Design *design, const Lines *coefficients,
                        const Lines *weights);

#endif
