/* Where a table starts, and whether its first row names the columns. */
#ifndef ACCGEN_TABLE_SHAPE_HEADER_H
#define ACCGEN_TABLE_SHAPE_HEADER_H

#include "table/table_parser.h"

/* Moves first_row past titles and other lines above the table. */
void pass_preamble(TableParser *parser, const Settings *settings);
/* The same for the lines there that start with '#'. */
void pass_comments(TableParser *parser, const Settings *settings);

bool find_header(Run *run, const TableParser *parser, const Settings *settings, bool *has_header);

#endif
