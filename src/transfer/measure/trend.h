/* Where a new domain departs from the old ones, it mostly does so along the features that mattered there. A trend is a
 * linear function whose weight on each feature is expected to be about as large as the sources' slope along it. */
#ifndef ACCGEN_TRANSFER_MEASURE_TREND_H
#define ACCGEN_TRANSFER_MEASURE_TREND_H

#include "data/moments.h"
#include "transfer/sources/sources.h"

/* {0} is no trend. Its kernel is the dot product of two rows' `sloped` values. */
typedef struct {
    size_t count;
    Features features;
    const Moment *moments; /* per slot */
    double *slopes;        /* per slot; in such units that the kernel's diagonal has a mean of 1 */
    double *sloped;        /* per row, then slot: slope x (value - mean) */
} Trend;

/* Takes the slopes of the sources' weighted sum. There is no trend if that is flat, or if the features are many. */
bool trend_measure(Run *run, Arena *arena, const Row *rows, size_t count, const Source *sources, const double *weights,
                   size_t n_sources, Trend *trend);

double trend_kernel(const Trend *trend, size_t row, size_t other_row);

/* The sum over rows of coefficient x kernel, as weights . x - offset. */
bool trend_weights(Arena *arena, const Trend *trend, const double *coefficients, Row *weights, double *offset);

#endif
