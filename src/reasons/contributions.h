/* What each column adds to an answer, beyond the baseline: its Shapley value, with the background's columns taken to be
 * independent. */
#ifndef ACCGEN_REASONS_CONTRIBUTIONS_H
#define ACCGEN_REASONS_CONTRIBUTIONS_H

#include "data/dataset.h"
#include "reasons/explainer.h"

/* One row's. Its columns are the background's, and then any other features that it has. */
typedef struct {
    size_t row, count;
    const size_t *columns; /* their numbers */
    Lines amounts;         /* per output that was asked for, and column */
} Contributions;

typedef struct {
    const Row *rows; /* in the model's columns */
    size_t count;
    const size_t *outputs;                                           /* per row, or NULL for all */
    void (*take)(void *context, const Contributions *contributions); /* on any thread */
    void *context;
    double progress;
} Sharing;

bool contributions_visit(Run *run, const Explainer *explainer, const Sharing *sharing);

/* As accgen_contributions and accgen_reasons describe. */
bool predict_contributions(Run *run, const Model *model, const Dataset *data, double *amounts, double *baselines);
bool predict_reasons(Run *run, const Model *model, const Dataset *data, const double *labels, size_t count,
                     size_t *columns, double *amounts, double *baselines);

#endif
