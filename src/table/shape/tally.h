/* Counts of words and numbers, by which a line shows whether it is a row. */
#ifndef ACCGEN_TABLE_SHAPE_TALLY_H
#define ACCGEN_TABLE_SHAPE_TALLY_H

#include "table/table_parser.h"

enum { SAMPLED_ROWS = 200 };

static inline size_t sample_end(const TableParser *parser) {
    return smaller_size(parser->n_rows, parser->first_row + SAMPLED_ROWS);
}

typedef struct {
    size_t words, numbers;
} Tally;

void tally_cell(Tally *tally, const char *text);
Tally tally_row(const TableParser *parser, size_t row);
size_t count_filled(const TableParser *parser, size_t row);

static inline bool starts_with_hash(const TableParser *parser, size_t row) {
    return *parser_cell(parser, row, 0) == '#';
}

/* Whether an earlier model has this category in this place, or has a column of this name. */
bool is_known_category(const TableParser *parser, size_t place, const char *text);
bool is_known_name(const TableParser *parser, const char *text);

#endif
