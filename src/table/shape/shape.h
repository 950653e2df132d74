/* Where the table stands in its file, and what its columns are named. */
#ifndef ACCGEN_TABLE_SHAPE_SHAPE_H
#define ACCGEN_TABLE_SHAPE_SHAPE_H

#include "table/table_parser.h"

/* Finds the width, the titles, the header and the decimal mark, and names the fields. */
bool settle_shape(Run *run, TableParser *parser, const Settings *settings);

/* Takes the next whole lines of Weka's ARFF: a header, and then rows, which may be sparse and weighted. */
bool arff_add_lines(Run *run, TableParser *parser, const char *text, size_t size);
/* The same as settle_shape, from that header. */
bool arff_settle_shape(Run *run, TableParser *parser);

#endif
