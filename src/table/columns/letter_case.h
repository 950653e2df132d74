/* Yes and yes are one label or category, unless a column uses letter case as a code. */
#ifndef ACCGEN_TABLE_COLUMNS_LETTER_CASE_H
#define ACCGEN_TABLE_COLUMNS_LETTER_CASE_H

#include "table/table_parser.h"

/* Decides the field's ignores_case from its texts, whose shares count their rows. If so, merges them under an earlier
 * model's spelling or the commonest. They stay in rising order. Returns their number. */
size_t merge_by_case(TableParser *parser, size_t column, Category *texts, size_t count);

/* By its very spelling, or else in any case if `ignores_case`. NULL if there is none. */
const Category *category_in_any_case(const Field *field, const char *text, bool ignores_case);

#endif
