/* Prints the library's tables, for a terminal or as JSON. */
#ifndef ACCGEN_CLI_REPORT_H
#define ACCGEN_CLI_REPORT_H

#include "console.h"

/* A column of numbers. */
typedef struct {
    const char *column, *heading;
    int width, decimals;
    bool has_sign;
} Figure;

/* A name, and then the figures. The names get what those leave of the page. */
typedef struct {
    const char *name_column;
    const Figure *figures; /* up to one without a column */
} Layout;

void print_headings(const accgen_table *table, const Layout *layout);
void print_row(const accgen_table *table, size_t row, const Layout *layout);

/* One object: the summary's cells, and "rows". */
bool print_json(const accgen_table *table);

#endif
