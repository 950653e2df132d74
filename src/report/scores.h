/* How well predictions match the labels, counted a batch at a time. */
#ifndef ACCGEN_REPORT_SCORES_H
#define ACCGEN_REPORT_SCORES_H

#include "data/dataset.h"
#include "predict/forecasts.h"
#include "report/report.h"

typedef struct {
    double rows, right;
} Hits;

/* The labels y and the predictions p as numbers. Means and sums of products about them are updated as by Welford. */
typedef struct {
    double squared_error, absolute_error;
    double mean_y, mean_p, yy, pp, yp;
} Errors;

/* Starts as {0}. */
struct accgen_scores {
    Arena arena;
    bool is_weighted;
    Hits all;
    Errors errors;
    Names classes; /* in the order of their first rows */
    Hits *by_class;
    size_t room;
    Forecasts forecasts;
};
typedef accgen_scores Scores;

/* Rows without a label or a prediction are passed over. Labels that no model could have count only towards the
 * accuracy. */
bool scores_add(Run *run, Scores *scores, const Dataset *data, const double *predicted);

void scores_free(Scores *scores);

/* In percent. */
double scores_accuracy(const Scores *scores);
double scores_balanced(const Scores *scores);
/* 1 - the squared error over that of the labels' mean. */
double scores_r2(const Scores *scores);

/* The cells "rmse", "mae" and "r2". */
void report_put_errors(Report *report, size_t row, const Scores *scores);

/* The class with most rows; the first on a tie. */
size_t scores_majority(const Scores *scores);

/* NULL on failure. */
Report *scores_report(Run *run, const Scores *scores);

#endif
