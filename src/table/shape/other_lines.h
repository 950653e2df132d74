/* The lines of a file that are no rows of its table: a preamble, units, totals, a footer, or those that the user lists.
 */
#ifndef ACCGEN_TABLE_SHAPE_OTHER_LINES_H
#define ACCGEN_TABLE_SHAPE_OTHER_LINES_H

#include "table/table_parser.h"

/* Comes first, and drops the lines that the option "skip" lists. */
bool other_lines_open(Run *run, TableParser *parser, const Settings *settings);

/* Once the fields are named: notes what stood above the header, and passes further lines of headings or units. */
bool pass_further_headings(Run *run, TableParser *parser);

/* Drops the other lines among the rows that wait, and refuses a row that does not fit the table. */
bool drop_other_lines(Run *run, TableParser *parser, bool is_last);

void say_other_lines(Run *run, const TableParser *parser);

#endif
