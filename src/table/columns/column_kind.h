/* The one place that decides what a column is. docs/tables.md lists the rules. */
#ifndef ACCGEN_TABLE_COLUMNS_COLUMN_KIND_H
#define ACCGEN_TABLE_COLUMNS_COLUMN_KIND_H

#include "table/columns/survey.h"

/* Gives the field its role: a number, a category, empty, or left out as an identifier or a date. It does not leave out
 * the only column that there is. */
bool decide_kind(Run *run, TableParser *parser, size_t column, const Survey *survey, bool is_only);

#endif
