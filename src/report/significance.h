/* Whether a measured gain is more than chance. */
#ifndef ACCGEN_REPORT_SIGNIFICANCE_H
#define ACCGEN_REPORT_SIGNIFICANCE_H

#include <stddef.h>

typedef struct {
    double mean, error;
    size_t freedom;
} Gain;

/* From the paired differences on J folds. They share training rows, so the variance of their mean is taken to be
 * (1/J + n_test/n_train) s^2 (Nadeau and Bengio 2003). */
Gain gain_over_folds(const double *differences, size_t count, double test_over_train);

/* From the paired differences on independent rows, whose shares add up to 1. */
Gain gain_over_rows(const double *differences, const double *shares, size_t count);

/* The one-sided p-value, by Student's t. */
double gain_p_value(Gain gain);

#endif
