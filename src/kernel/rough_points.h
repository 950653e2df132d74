/* Points rounded to bytes. Their RBF values cost a fraction of the exact ones, and serve to find the rows that need
 * those. Rounding is at random, so that its errors are independent whatever the data is like. */
#ifndef ACCGEN_KERNEL_ROUGH_POINTS_H
#define ACCGEN_KERNEL_ROUGH_POINTS_H

#include "kernel/points.h"

/* Whether the CPU, the kernel and the number of features make that worthwhile. */
bool rough_points_suit(const PointFormat *format);

/* Points with different seeds have independent errors. */
bool rough_points_of(Run *run, Arena *arena, const Points *exact, uint32_t seed, Points *rough);

/* A bound on the standard deviation of each of a point's rounding errors. Infinite if they are too large to analyse. */
double rough_spread(const Points *rough, size_t point);

/* An SVM's function is the sum over vectors of beta K. */
typedef struct {
    double squares; /* the sum of (beta spread)^2 */
    double sizes;   /* of |beta| */
} RoughSum;

static inline void rough_sum_add(RoughSum *sum, double beta, double spread) {
    if (beta != 0) {
        sum->squares += beta * beta * spread * spread;
        sum->sizes += beta < 0 ? -beta : beta;
    }
}

/* How far rounding may have moved that function at a point of this spread. */
double rough_doubt(RoughSum sum, double spread);

#endif
