/* A model's vectors, packed for the block kernel, and the decision values that they give. */
#ifndef ACCGEN_PREDICT_PREDICTOR_H
#define ACCGEN_PREDICT_PREDICTOR_H

#include "kernel/columns.h"
#include "model/model.h"

typedef struct {
    Term term; /* with scaled vectors; for a linear kernel, perhaps one weight vector per pair instead */
    Points points;
    double *error_gain; /* per pair: the sum's rounding error over one kernel value's */
} PackedTerm;

struct Predictor {
    Arena arena;
    const Model *model;
    PackedTerm *terms;
};

/* NULL on failure. */
Predictor *predictor_new(Run *run, const Model *model);
void predictor_free(Predictor *predictor);

/* The decision values of some rows. They do not depend on which rows are in the batch. */
typedef struct {
    const Predictor *predictor;
    size_t count;
    const Row **scaled; /* per term */
    double *rounding;   /* per term, then row: of one kernel value */
    double *values;     /* per pair, then row */
} Decisions;

/* As many rows as keep their sums in the second-level cache. */
size_t decisions_batch_rows(const Model *model);

bool decisions_compute(Run *run, Arena *arena, const Predictor *predictor, const Row *rows, size_t count,
                       Decisions *decisions);

/* One row's values, and how far rounding may have moved each. Both have one entry per pair. */
void decisions_of_row(const Decisions *decisions, size_t row, double *values, double *doubts);

/* One value again, in double and without the block kernel's cancellation. */
double decision_exact(const Decisions *decisions, size_t row, size_t first_class, size_t second_class);

typedef void (*RowVisitor)(void *context, size_t row, const double *values);

/* Hands each row's decision values, one per pair of classes, to `visit`. Rows run side by side. */
bool model_decide(Run *run, const Model *model, const Row *rows, size_t count, RowVisitor visit, void *context);

#endif
