/* Predictions for rows that have swapped one column's values. With a radial or a linear kernel, that changes each
 * kernel value by what this column alone gives. So the cost does not grow with the other columns. */
#ifndef ACCGEN_PREDICT_SWAPS_H
#define ACCGEN_PREDICT_SWAPS_H

#include "model/model.h"

typedef struct {
    const Row *vectors, *rows; /* scaled */
    double *values;            /* of a radial kernel, per row and vector: its logarithm */
} SwapTerm;

typedef struct {
    const Model *model;
    const Dataset *data;
    double *decisions;
    SwapTerm *terms;
} Swaps;

/* Whether it is possible, and faster than predicting afresh. */
bool swaps_suit(const Model *model, size_t n_rows);

/* The rows must be in the model's columns. */
bool swaps_open(Run *run, Arena *arena, const Model *model, const Dataset *data, Swaps *swaps);

/* Row r takes the column's features from the row donors[r]. */
bool swaps_predict(Run *run, const Swaps *swaps, const IndexSpans *column, const size_t *donors, double *labels);

#endif
