/* Weka's ARFF: a header that declares the columns, and then rows, which may be sparse and weighted. */
#ifndef ACCGEN_TABLE_ARFF_H
#define ACCGEN_TABLE_ARFF_H

#include "table/table_parser.h"

/* Takes the file's next whole lines. */
bool arff_add_lines(Run *run, TableParser *parser, const char *text, size_t size);

/* In place of settle_shape: the header has said it all. */
bool arff_settle_shape(Run *run, TableParser *parser);

#endif
