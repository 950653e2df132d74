/* Numbers and words that stand for a gap, such as -999 and ND. docs/tables.md lists the rules. */
#ifndef ACCGEN_TABLE_COLUMNS_MISSING_CODES_H
#define ACCGEN_TABLE_COLUMNS_MISSING_CODES_H

#include "table/columns/survey.h"

/* Adds a rule for each, and sets is_never_negative. A column that had any gets FOUND_CODES, and its survey is then out
 * of date. */
bool find_missing_codes(Run *run, TableParser *parser, size_t column, const Survey *survey);

#endif
