/* The reports, each in a file of its own. They give NULL on failure. */
#ifndef ACCGEN_REPORT_REPORTS_H
#define ACCGEN_REPORT_REPORTS_H

#include "report/report.h"
#include "transfer/request.h"

/* What a model records of its making. */
Report *explain_model(Run *run, const Model *model);

/* The same, with its columns' effects or the reason that it has none. */
Report *explain_effects(Run *run, const Model *model, const char *positive);

/* Measures every method, the target alone and each source alone on the same held-out rows: on `given_test`, or if that
 * is NULL by repeated cross-validation. 0 folds is the usual number. */
Report *compare_methods(Run *run, const Request *given, const Dataset *given_test, size_t n_folds);

/* The scores of the rows' held-out predictions. */
Report *cross_validation_report(Run *run, Request request, size_t n_folds);

/* Whether the data has drifted from the reference, or else from the model's training rows. One of the two may be NULL.
 * The seed draws a sample of large data. */
Report *check_drift(Run *run, const Model *model, const Dataset *reference, const Dataset *data, uint64_t seed);

/* How good the model is on the rows that have a label. */
Report *assess_model(Run *run, const Model *model, const Dataset *data, const Settings *settings);

typedef struct {
    const Model *model;
    const Dataset *data; /* the same rows for all, as this model reads them */
    const char *name;
} Assessed;

/* The same for two models or more, with each one's differences from the first. */
Report *assess_side_by_side(Run *run, const Assessed *models, size_t count, const Settings *settings);

/* Which columns the model's answers on this data rest on. */
Report *column_importance(Run *run, const Model *model, const Dataset *data, uint64_t seed);

#endif
