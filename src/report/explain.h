/* Lays out what a model records of its making. */
#ifndef ACCGEN_REPORT_EXPLAIN_H
#define ACCGEN_REPORT_EXPLAIN_H

#include "model/model.h"
#include "report/report.h"

/* NULL on failure. */
Table *explain_model(Run *run, const Model *model);

#endif
