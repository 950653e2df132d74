/* The further tables of an assessment. Each is left out where it does not apply. */
#ifndef ACCGEN_REPORT_ASSESS_PARTS_H
#define ACCGEN_REPORT_ASSESS_PARTS_H

#include "report/cases.h"
#include "report/report.h"

/* "confusion", "thresholds", "roc", "calibration" and "net_benefit". */
void add_assessment_parts(Run *run, Arena *arena, const Answered *answered, Report *report);

#endif
