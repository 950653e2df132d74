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

/* From the paired differences on rows, whose shares add up to 1. They are independent, or else their groups are.
 * `groups` may be NULL; if not, `room` has a 0 for each. */
Gain gain_over_rows(const double *differences, const double *shares, const size_t *groups, double *room, size_t count);

/* How many standard errors a 95% interval reaches to either side, by Student's t. */
double interval_reach(size_t freedom);

/* The one-sided p-value, by Student's t. */
double gain_p_value(Gain gain);

#endif
