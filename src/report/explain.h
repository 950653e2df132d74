/* Lays out what a model records of its making. */
#ifndef ACCGEN_REPORT_EXPLAIN_H
#define ACCGEN_REPORT_EXPLAIN_H

#include "model/model.h"
#include "report/report.h"

/* NULL on failure. */
Report *explain_model(Run *run, const Model *model);

#endif
