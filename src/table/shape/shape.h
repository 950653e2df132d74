/* Where the table stands in its file, and what its columns are named. */
#ifndef ACCGEN_TABLE_SHAPE_SHAPE_H
#define ACCGEN_TABLE_SHAPE_SHAPE_H

#include "table/table_parser.h"

/* Finds the width, the preamble, the header and the decimal mark, and names the fields. */
bool settle_shape(Run *run, TableParser *parser, const Settings *settings);
/* Once they are named: a second 'note' becomes 'note.1', as in pandas and R. */
bool number_twins(Run *run, TableParser *parser);

#endif
