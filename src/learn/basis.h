/* The fixed functions that auto's model is a sum of: radial ones at means of rows, a constant, and the coded features.
 * Weights have a line for each output, with an entry for each function in that order. Their prior has the covariance
 * variance x K^-1 on a radial part, with K its kernel among its means (Williams and Seeger 2001), and variance x 1 on
 * the features. */
#ifndef ACCGEN_LEARN_BASIS_H
#define ACCGEN_LEARN_BASIS_H

#include "kernel/cholesky.h"
#include "kernel/columns.h"
#include "model/model.h"

enum { MOST_RADIAL_PARTS = 2 };

/* Less would ask for coefficients so large that floats could not sum them. */
#define RADIAL_JITTER 1e-4

typedef struct {
    Term term;    /* without coefficients */
    size_t first; /* among the weights */
    Points points;
    Columns columns;
    RampTable table;   /* or zeros */
    Reals kernel;      /* K, in floats */
    Cholesky cholesky; /* of that, with RADIAL_JITTER on its diagonal */
} RadialPart;

typedef struct {
    size_t n_radial;
    RadialPart radial[MOST_RADIAL_PARTS];
    Term linear;       /* its scaling and variance */
    Features features; /* that it gives */
    double *centres;   /* per such feature: what is taken off it */
    RampTable table;   /* or zeros, unless the scaling has ramps and a design has the features as a matrix */
    size_t constant, first_linear, width;
    size_t dense_width; /* a design has so many as a matrix: all, or those before very many features */
} Basis;

/* Starts a basis with the terms of a model's. Returns the linear one, or NULL. */
const Term *basis_take_terms(const Model *model, Basis *basis);

/* Completes a basis that has its terms, features and centres. It must not move afterwards. */
bool basis_open(Run *run, Arena *arena, Basis *basis);

/* Sets the features and centres from the rows. A feature of `further`, which may be NULL, is one too. */
bool basis_find_features(Run *run, Arena *arena, const Row *rows, size_t count, const Term *further, Basis *basis);

/* Packs a part's vectors for the block kernel, and finds the kernel among them. basis_open does this. */
bool radial_pack(Run *run, Arena *arena, RadialPart *part);

/* A line of floats for each row, `stride` apart, which is padded with zeros to whole vectors. */
bool radial_values(Run *run, Arena *scratch, const RadialPart *part, const Row *rows, size_t count, float *values,
                   size_t stride);

/* Multiplies the prior's covariance. */
void basis_scale_prior(Basis *basis, double factor);

#endif
