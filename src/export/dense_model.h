/* A model as plain arrays, which is what both exports write out. */
#ifndef ACCGEN_EXPORT_DENSE_MODEL_H
#define ACCGEN_EXPORT_DENSE_MODEL_H

#include "predict/confidence.h"

/* The kernel sees z = (g(x) - centres) factors, where g is the scaling's logarithm, unit length or clipping, if it has
 * one. */
typedef struct {
    Term term;      /* for its kernel, kind of scaling, classes and coefficients */
    bool is_affine; /* there are centres and factors */
    size_t width;
    int64_t *features;         /* the `width` that it sees, each once for each of its ramps; NULL for all */
    double *centres, *factors; /* per feature that it sees */
    double *lows, *highs;      /* the same; NULL without ramps */
    double *vectors;           /* per vector, then such feature: z */
} DenseTerm;

/* In a table, this value of some features is missing. */
typedef struct {
    double value;
    bool *holds; /* per feature */
} MissingCode;

/* A feature that is 1 where an input has this code, or for NaN where it is missing at all. */
typedef struct {
    size_t feature, input;
    double code;
} GapFeature;

/* For a regression, the arrays have an entry for each feature: z = (x - means) factors, as in Uncertainty. */
typedef struct {
    Limits limits;
    double *means, *factors, *slopes;
} DenseConfidence;

typedef struct {
    const Model *model;
    bool is_float32;
    size_t n_features;
    size_t n_inputs; /* the others are among the gaps, or else always have their fills */
    DenseTerm *terms;
    double *fills; /* per feature, for a missing value; NULL without a table */
    size_t n_codes;
    MissingCode *codes;
    size_t n_gaps;
    GapFeature *gaps;
    const DenseConfidence *confidence; /* or NULL */
} DenseModel;

/* Refuses a model that the exports cannot express. With `centres_radial`, a radial kernel's vectors get the mean 0, so
 * that distances can be taken through products. */
bool dense_model_make(Run *run, Arena *arena, const Model *model, bool is_float32, bool centres_radial,
                      DenseModel *dense);

/* Does nothing for a confidence of 0. */
bool dense_model_add_confidence(Run *run, Arena *arena, double confidence, DenseModel *dense);

#endif
