/* How good a model's answers are, with 95% intervals. Each figure is about a sum over the rows, so its variance comes
 * from the rows' influences on it, added up within groups (Liang and Zeger 1986). */
#ifndef ACCGEN_REPORT_ESTIMATES_H
#define ACCGEN_REPORT_ESTIMATES_H

#include "base/run.h"

/* One labelled row. */
typedef struct {
    double truth, answer;      /* a regression's values; else the numbers of classes, from 0 */
    double score;              /* of two classes: higher for the event */
    double probability, brier; /* the first of the event; NaN if the model has none */
    size_t group;
} Case;

/* Of two classes, the event has the number 1. */
typedef struct {
    const Case *cases;
    size_t count, n_classes;
    bool has_groups;
    double *group_sums; /* room for each group; all 0 between uses */
    double *influences; /* room for each case */
} Cases;

/* Any may be NaN: the value if it cannot be measured, and the interval if the rows are too few to trust it. */
typedef struct {
    double value, low, high;
} Estimate;

/* Fewer rows of a class than this give no interval for a figure that rests on them. */
enum { LEAST_EVENTS = 10 };

/* In percent. */
Estimate estimate_accuracy(const Cases *cases);
Estimate estimate_balanced(Run *run, const Cases *cases);

Estimate estimate_brier(Run *run, const Cases *cases);
/* For two classes. */
Estimate estimate_auc(Run *run, const Cases *cases);
Estimate estimate_calibration_slope(const Cases *cases);
Estimate estimate_observed_over_expected(const Cases *cases);

Estimate estimate_rmse(const Cases *cases);
Estimate estimate_mae(const Cases *cases);
Estimate estimate_r2(const Cases *cases);

/* Wilson's interval for a share of `rows`, which reaches so many standard errors. */
Estimate estimate_share(double share, double rows, double reach);

#endif
