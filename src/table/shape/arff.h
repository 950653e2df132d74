/* Weka's ARFF: a header, and then rows, which may be sparse and weighted. */
#ifndef ACCGEN_TABLE_SHAPE_ARFF_H
#define ACCGEN_TABLE_SHAPE_ARFF_H

#include "table/table_parser.h"

/* Takes the next whole lines. */
bool arff_add_lines(Run *run, TableParser *parser, const char *text, size_t size);
/* Names the fields, as the header does. */
bool arff_settle_shape(Run *run, TableParser *parser);

#endif
