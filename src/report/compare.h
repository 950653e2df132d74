/* Measures every method, the target alone and each source alone on the same held-out rows. */
#ifndef ACCGEN_REPORT_COMPARE_H
#define ACCGEN_REPORT_COMPARE_H

#include "report/report.h"
#include "transfer/sources/request.h"

/* On `given_test`, or if that is NULL by repeated cross-validation; 0 folds is the usual number. NULL on failure. */
Report *compare_methods(Run *run, const Request *given, const Dataset *given_test, size_t n_folds);

#endif
