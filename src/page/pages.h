/* A report as one page, for a reader who has never heard of an SVM. */
#ifndef ACCGEN_PAGE_PAGES_H
#define ACCGEN_PAGE_PAGES_H

#include "io/output.h"
#include "report/report.h"

/* For what assess, compare or check gave. */
bool write_page(Run *run, const Report *report, const char *subject, Output *output);

#endif
