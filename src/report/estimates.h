/* How good a model's answers are, with 95% intervals. Each figure is about a sum over the rows, so its variance comes
 * from the rows' influences on it, added up within groups (Liang and Zeger 1986). */
#ifndef ACCGEN_REPORT_ESTIMATES_H
#define ACCGEN_REPORT_ESTIMATES_H

#include "base/run.h"

/* One labelled row. */
typedef struct {
    double truth, answer;        /* a regression's values; else the numbers of classes, from 0 */
    double score;                /* of two classes: higher for the event */
    double probability, brier;   /* NaN if the model has none. The first is the event's, or of many the answer's. */
    bool came_true;              /* what that probability is of */
    const double *probabilities; /* of each class, if there are many; or NULL */
    bool is_covered;             /* by its range, or its possible labels */
    double extent;               /* the range's width, or their number */
    size_t group;
} Case;

/* Of two classes, the event has the number 1. */
typedef struct {
    const Case *cases;
    size_t count, n_classes;
    size_t n_probabilities; /* of a case that has them */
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
Estimate estimate_coverage(const Cases *cases);

Estimate estimate_extent(const Cases *cases);
Estimate estimate_brier(Run *run, const Cases *cases);
/* Of many classes, the mean of each one's against the rest. */
Estimate estimate_auc(Run *run, const Cases *cases);
Estimate estimate_calibration_slope(const Cases *cases);
Estimate estimate_observed_over_expected(const Cases *cases);

typedef struct {
    Estimate rmse, mae, r2;
} ErrorEstimates;

ErrorEstimates estimate_errors(Run *run, const Cases *cases);

/* Wilson's interval for a share of `rows`, which reaches so many standard errors. */
Estimate estimate_share(double share, double rows, double reach);

#endif
