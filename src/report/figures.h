/* The figures of an assessment. */
#ifndef ACCGEN_REPORT_FIGURES_H
#define ACCGEN_REPORT_FIGURES_H

#include "report/cases.h"
#include "report/report.h"

enum { ACCURACY, BALANCED, AUC, BRIER, SLOPE, OBSERVED_OVER_EXPECTED, N_CLASS_FIGURES };
enum { RMSE, MAE, R2, N_VALUE_FIGURES };
/* With a confidence, the coverage and the extent follow. */
enum { MOST_FIGURES = N_CLASS_FIGURES + 2 };

typedef struct {
    size_t count;
    const char *names[MOST_FIGURES];
    Estimate of[MOST_FIGURES];
} Figures;

/* `cases` are some of those that were answered. */
Figures figures_measure(Run *run, const Cases *cases, const Answered *answered);

void put_figures(Report *table, size_t first_row, const Figures *figures);

#endif
