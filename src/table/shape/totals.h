/* Knows a line of totals by the sums of the rows above it. */
#ifndef ACCGEN_TABLE_SHAPE_TOTALS_H
#define ACCGEN_TABLE_SHAPE_TOTALS_H

#include "table/table_parser.h"

typedef struct {
    double all, latest; /* the sums of all the rows, and of those since the last total */
    double largest;     /* in size */
} ColumnSums;

/* `sums` has one for each place, and only the places that hold numbers count. If the row is no total, it is added. */
bool is_total(const TableParser *parser, size_t row, bool is_near_end, const bool *holds_numbers, ColumnSums *sums);

/* Such as "Total" or "Average:". */
bool names_summary(const char *text);

#endif
