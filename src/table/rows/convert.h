/* From a settled table's cells to a dataset. */
#ifndef ACCGEN_TABLE_ROWS_CONVERT_H
#define ACCGEN_TABLE_ROWS_CONVERT_H

#include "table/table_parser.h"

/* Takes the rows that wait. NULL on failure. */
Dataset *convert_rows(Run *run, TableParser *parser);
/* Warns of what was missing or odd in all the rows. */
void parser_warn(Run *run, const TableParser *parser);

#endif
