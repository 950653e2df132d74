/* Points rounded to bytes. Their RBF values cost a fraction of the exact ones, and serve to find the rows that need
 * those. Rounding is at random, so that its errors are independent whatever the data is like. */
#ifndef ACCGEN_KERNEL_QUANTISED_POINTS_H
#define ACCGEN_KERNEL_QUANTISED_POINTS_H

#include "kernel/points.h"

/* Whether the CPU, the kernel and the number of features make that worthwhile. */
bool quantised_points_suit(const PointFormat *format);

/* Points with different seeds have independent errors. */
bool quantised_points_of(Run *run, Arena *arena, const Points *exact, uint32_t seed, Points *quantised);

/* A bound on the standard deviation of each of a point's rounding errors. Infinite if they are too large to analyse. */
double quantised_spread(const Points *quantised, size_t point);

/* An SVM's function is the sum over vectors of beta K. */
typedef struct {
    double squares;      /* the sum of (beta spread)^2 */
    double squared_norm; /* a bound on |w|^2. At a classifier's optimum the sum of |beta| is one, and that is what is
                            added. */
} QuantisedSum;

static inline void quantised_sum_add(QuantisedSum *sum, double beta, double spread) {
    if (beta != 0) {
        sum->squares += beta * beta * spread * spread;
        sum->squared_norm += beta < 0 ? -beta : beta;
    }
}

/* How far rounding may have moved that function at a point of this spread. */
double quantised_error_bound(QuantisedSum sum, double spread);

#endif
