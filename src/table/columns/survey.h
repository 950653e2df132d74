/* What one pass over the training cells of a column shows. */
#ifndef ACCGEN_TABLE_COLUMNS_SURVEY_H
#define ACCGEN_TABLE_COLUMNS_SURVEY_H

#include "table/table_parser.h"

enum { N_EXTREMES = N_NINES + 1 };

/* The least distinct values, rising. Those of the other end are negated. */
typedef struct {
    size_t count;
    double values[N_EXTREMES];
    size_t rows[N_EXTREMES];
} Extremes;

typedef struct {
    size_t numbers, words, fractions;
    double mean;
    Extremes low, high;
    const char *signed_cell, *other_signed_cell; /* with a per cent or currency sign, and with another sign than that */
    const char *mark;                            /* of a gap among numbers, which among words would be a word */
    bool has_several_marks;
} Survey;

Survey survey_column(const TableParser *parser, size_t column);

/* The column's distinct training cells, rising. Each has its number of rows as its share. NULL if memory fails. */
Category *survey_texts(Arena *arena, const TableParser *parser, size_t column, size_t *count);

#endif
