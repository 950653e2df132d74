/* What one pass over the training cells of a column shows. */
#ifndef ACCGEN_TABLE_COLUMNS_SURVEY_H
#define ACCGEN_TABLE_COLUMNS_SURVEY_H

#include "table/table_parser.h"

/* Up to so many values may be grades. */
enum { FEW_VALUES = 10, N_EXTREMES = FEW_VALUES + 2, MOST_AFFIXES = 6, MOST_WORDS = MAX_GAP_FEATURES - 1 };

/* The least distinct values, rising. Those of the other end are negated. */
typedef struct {
    size_t count;
    double values[N_EXTREMES];
    size_t rows[N_EXTREMES];
} Extremes;

/* The cells that have one affix, or others that convert to it. */
typedef struct {
    Amount first;
    size_t row, rows;
    bool may_be_codes; /* all of them */
} AffixGroup;

typedef struct {
    size_t numbers, words, gaps;      /* what may be a code, such as P12, is among the words */
    size_t fractions, limits, padded; /* of the numbers; the last are like 007 */
    double mean;
    Extremes low, high;
    size_t n_affixes; /* above 1, the column mixes units. Having none counts as one, except beside a currency. */
    AffixGroup affixes[MOST_AFFIXES];
    size_t n_words; /* distinct; only the first are listed, each with its rows as its share */
    Category first_words[MOST_WORDS];
    Category marks[2];              /* the first two kinds of plain gap, such as "" and "-" */
    size_t n_code_rows[MOST_WORDS]; /* for the column's first codes */
} Survey;

void survey_column(const TableParser *parser, size_t column, Survey *survey);

/* The column's distinct training cells, rising. Each has its number of rows as its share. NULL if memory fails. */
Category *survey_texts(Arena *arena, const TableParser *parser, size_t column, size_t *count);

#endif
