/* Numbers that stand for a gap, such as -999. docs/tables.md lists the rules. */
#ifndef ACCGEN_TABLE_COLUMNS_MISSING_CODES_H
#define ACCGEN_TABLE_COLUMNS_MISSING_CODES_H

#include "table/columns/survey.h"

/* Marks them in the columns whose surveys show numbers, by rules and by is_never_negative. A column that had any gets
 * FOUND_CODES, and its survey is then out of date. */
bool find_missing_codes(Run *run, TableParser *parser, const Survey *surveys);

#endif
