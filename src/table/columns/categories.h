/* A column's categories, and the way from a cell to one. */
#ifndef ACCGEN_TABLE_COLUMNS_CATEGORIES_H
#define ACCGEN_TABLE_COLUMNS_CATEGORIES_H

#include "table/table_parser.h"

/* From the training cells, and from an earlier model. Sets how many of those cells are no gaps. */
bool list_categories(Run *run, TableParser *parser, size_t column, size_t *n_filled);

/* A program that has read a table may write 1 back as 1.0, 01 as 1, and TRUE as True or 1. NULL if there is none. */
const Category *find_category(const Field *field, const char *text);

#endif
