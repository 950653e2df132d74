/* The fixed functions that auto's model is a sum of: radial ones at means of rows, a constant, and the coded features.
 * Weights have a line for each output, with an entry for each function in that order. Their prior has the covariance
 * variance x K^-1 on a radial part, with K its kernel among its means (Williams and Seeger 2001), and variance x 1 on
 * the features. */
#ifndef ACCGEN_LEARN_BASIS_H
#define ACCGEN_LEARN_BASIS_H

#include "kernel/columns.h"
#include "kernel/lines.h"
#include "model/model.h"

enum { MOST_RADIAL_PARTS = 2 };

typedef struct {
    Term term;    /* without coefficients */
    size_t first; /* among the weights */
    Points points;
    Columns columns;
    Lines factor; /* of K */
} RadialPart;

typedef struct {
    size_t n_radial;
    RadialPart radial[MOST_RADIAL_PARTS];
    Term linear;       /* its scaling and variance */
    Features features; /* that it gives */
    double *centres;   /* per such feature: what is taken off it */
    size_t constant, first_linear, width;
    size_t dense_width; /* a design has so many as a matrix: all, or those before very many features */
} Basis;

/* Starts a basis with the terms of a model's. Returns the linear one, or NULL. */
const Term *basis_take_terms(const Model *model, Basis *basis);

/* Completes a basis that has its terms, features and centres. It must not move afterwards. */
bool basis_open(Run *run, Arena *arena, Basis *basis);

/* Sets the features and centres from the rows. A feature of `further`, which may be NULL, is one too. */
bool basis_find_features(Run *run, Arena *arena, const Row *rows, size_t count, const Term *further, Basis *basis);

/* The functions' values on some rows. */
typedef struct {
    Lines dense;
    const Row *coded; /* for the features that are not among those */
} Design;

bool design_new(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Design *design);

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

/* Multiplies the prior's covariance. */
void basis_scale_prior(Basis *basis, double factor);

#endif
