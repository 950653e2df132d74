/* A published linear or logistic model: a table of terms and coefficients. docs/published.md has its form. */
#ifndef ACCGEN_PUBLISHED_TERMS_H
#define ACCGEN_PUBLISHED_TERMS_H

#include "model/model.h"
#include "table/table_parser.h"

typedef struct {
    const char *column, *category; /* the second is NULL for a number */
    size_t row;                    /* of the parser's */
    size_t first_row;              /* that has the column */
    const double *coefficients;
} PublishedTerm;

typedef struct {
    size_t count, width;
    PublishedTerm *terms; /* the columns in their order, and within each the categories by strcmp */
    double *intercepts;
    const char **headings; /* per coefficient; "" where the table has none */
} PublishedTerms;

/* From the rows that wait in the parser. */
bool terms_read(Run *run, Arena *arena, const TableParser *parser, PublishedTerms *terms);

/* NULL on failure. One column of coefficients is for a value if the type is a regression. */
Model *model_of_terms(Run *run, const TableParser *parser, int type);

#endif
