/* What a report returns: rows of cells under named columns, a summary of one row, and perhaps further tables. */
#ifndef ACCGEN_REPORT_REPORT_H
#define ACCGEN_REPORT_REPORT_H

#include "base/run.h"

typedef struct {
    const char *text; /* or NULL */
    double number;    /* or NaN */
} Cell;

typedef struct {
    const char *name;
    Cell *cells;
} Column;

struct accgen_table {
    Arena arena;
    size_t n_rows, n_columns, room;
    Column *columns;
    accgen_table *summary;
    const char *name;        /* of a part */
    accgen_table *next_part; /* a report's first further table, or a part's next */
};
typedef accgen_table Report;

/* With no columns yet. NULL on failure. */
Report *report_new(Run *run, size_t n_rows);
void report_free(Report *report);
/* The report if the call is well and all of it was stored. Otherwise it is freed: NULL. Accepts NULL. */
Report *report_finish(Run *run, Report *report);

/* A further table, which the report owns. NULL on failure. */
Report *report_add_part(Run *run, Report *report, const char *name, size_t n_rows);
/* NULL if there is none of that name. */
const Report *report_part(const Report *report, const char *name);

/* These add the column if it is new. A number that is not finite leaves the cell empty. */
void report_put_number(Report *report, size_t row, const char *column, double number);
PRINTF_LIKE(4) void report_put_text(Report *report, size_t row, const char *column, const char *format, ...);

/* An empty cell if there is no such row or column. */
Cell report_cell(const Report *report, size_t row, const char *column);

#endif
