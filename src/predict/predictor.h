/* A model's vectors, packed for the block kernel, and the decision values that they give. */
#ifndef ACCGEN_PREDICT_PREDICTOR_H
#define ACCGEN_PREDICT_PREDICTOR_H

#include "kernel/columns.h"
#include "kernel/quantised_points.h"
#include "model/model.h"

#include <math.h>

typedef struct {
    Term term;       /* with scaled vectors; for a linear kernel, perhaps one weight vector per pair instead */
    bool is_centred; /* by its scaling; a radial kernel needs that only for its last digits */
    Points points;
    RampTable table;            /* or zeros */
    double *error_gain;         /* per output: the sum's rounding error over one kernel value's */
    const double *coefficients; /* of many class functions: a copy with room for whole vectors. Or NULL. */
    Points quantised;
    QuantisedSum *quantised_sums; /* per pair; NULL if there are no quantised points */
} PackedTerm;

typedef struct {
    Arena arena;
    const Model *model;
    PackedTerm *terms;
} Predictor;

/* NULL on failure. */
Predictor *predictor_new(Run *run, const Model *model, Precision precision);
void predictor_free(Predictor *predictor);

/* Whether it can make a quantised visit. */
static inline bool predictor_screens(const Predictor *predictor) {
    return predictor->terms->quantised_sums != NULL;
}

typedef struct Decisions Decisions;

/* One row's decision values. They do not depend on which rows are computed with it. */
typedef struct {
    size_t number;
    double *values, *error_bounds; /* per pair; the second is how far rounding may have moved the first */
    double *room;                  /* for the visitor's own use */
    const Decisions *batch;
    size_t in_batch;
} RowDecisions;

/* One pair's value again, in double and without the block kernel's cancellation. */
double decision_exact(const RowDecisions *row, size_t first_class, size_t second_class);

/* How far a row's values put one class ahead of its closest rival. */
static inline double least_margin(const double *values, size_t n_classes, size_t own) {
    double least = INFINITY;
    for (size_t other = 0; other < n_classes; other++)
        if (other != own)
            least = fmin(least, (own < other ? 1 : -1) * values[pair_index(n_classes, own, other)]);
    return least;
}

typedef void (*RowVisitor)(void *context, const RowDecisions *row);

typedef struct {
    const Row *rows;
    size_t count;
    RowVisitor visit;
    void *context;
    size_t room;        /* the doubles that the visitor needs */
    double progress;    /* its part of the call's */
    bool is_quantised;  /* the values cost less, and have wide error bounds */
    bool takes_outputs; /* in place of all pairs, which a model with class functions has far more of */
} Visit;

/* Hands each row's decisions to the visitor. Rows run side by side. */
bool predictor_visit(Run *run, const Predictor *predictor, Visit visit);
/* The same with a predictor that is made for this one call. */
bool model_visit(Run *run, const Model *model, Precision precision, Visit visit);

static inline bool model_decide(Run *run, const Model *model, const Row *rows, size_t count, RowVisitor visit,
                                void *context) {
    return model_visit(run, model, PRECISION_SIGN, (Visit){rows, count, visit, context});
}

/* For rows that are grouped by the model's classes: values[coefficient_index] gets f of each row's pairs. */
bool model_values_by_class(Run *run, const Model *model, const Classes *classes, const Row *rows, double *values);

/* For a model of one function: adds `factor` times it to each row's sum, in full precision. */
bool model_add_values(Run *run, const Model *model, const Row *rows, size_t count, double factor, double *sums);

#endif
