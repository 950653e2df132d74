#ifndef ACCGEN_TABLE_SHAPE_DECIMAL_MARK_H
#define ACCGEN_TABLE_SHAPE_DECIMAL_MARK_H

#include "table/table_parser.h"

/* Once the fields are named: sets the table's mark, and finds the columns whose commas part the items of lists. */
bool settle_decimal_mark(Run *run, TableParser *parser, const Settings *settings);

#endif
