#include "solver/start.h"

#include <math.h>

/* Narrow, since a variable that starts between its bounds costs an iteration to put right. */
static const double RAMP_WIDTH = 1e-3;

/* For the same reason an excess comes off the free variables, and only then off as few others as will do. Only betas of
 * this sign give any. */
static void shed(double *beta, const double *bound, size_t count, double excess, double sign) {
    double free_total = 0;
    for (size_t i = 0; i < count; i++)
        free_total += sign * beta[i] > 0 && fabs(beta[i]) < bound[i] ? fabs(beta[i]) : 0;
    double kept = free_total > excess ? 1 - excess / free_total : 0;
    excess -= free_total;
    for (size_t i = 0; i < count; i++) {
        if (sign * beta[i] > 0 && fabs(beta[i]) < bound[i]) {
            beta[i] *= kept;
        } else if (sign * beta[i] > 0 && excess > 0) {
            beta[i] = sign * fmax(0, bound[i] - excess);
            excess -= bound[i];
        }
    }
}

void start_within_tube_bounds(double *beta, const double *bound, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += beta[i] = fmax(-bound[i], fmin(beta[i], bound[i]));
    if (sum != 0)
        shed(beta, bound, count, fabs(sum), copysign(1, sum));
}

void start_within_bounds(double *beta, const double *bound, size_t n_first, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        beta[i] = i < n_first ? fmax(0, fmin(beta[i], bound[i])) : fmin(0, fmax(beta[i], -bound[i]));
        sum += beta[i];
    }
    if (sum != 0)
        shed(beta, bound, count, fabs(sum), copysign(1, sum));
}

/* The part of its bound that a row takes: 1 below the edge and 0 above, with a narrow ramp between. */
static double ramp(double margin, double edge) {
    return fmin(1, fmax(0, 0.5 + (edge - margin) / RAMP_WIDTH));
}

static double ramp_total(const double *margins, const double *bound, size_t count, double edge) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += bound[i] * ramp(margins[i], edge);
    return total;
}

/* Moves one class's edge, by bisection, until its alphas add up to `total`. */
static void fill_class(double *margins, const double *bound, size_t count, double total, double sign) {
    double low = -4, high = 6;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(ramp_total(margins, bound, count, middle) < total ? &low : &high) = middle;
    }
    for (size_t i = 0; i < count; i++)
        margins[i] = sign * bound[i] * ramp(margins[i], high);
}

void start_from_margins(double *beta, const double *bound, size_t n_first, size_t count) {
    double total = ramp_total(beta, bound, count, 1) / 2;
    fill_class(beta, bound, n_first, total, 1);
    fill_class(beta + n_first, bound + n_first, count - n_first, total, -1);
    start_within_bounds(beta, bound, n_first, count);
}
