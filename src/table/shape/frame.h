/* A table that comes a column at a time, each with its name and type. No line of it is skipped. */
#ifndef ACCGEN_TABLE_SHAPE_FRAME_H
#define ACCGEN_TABLE_SHAPE_FRAME_H

#include "table/table_parser.h"

/* NaN is a gap. */
bool frame_add_numbers(Run *run, TableParser *parser, const char *name, const double *numbers, size_t n_rows);

typedef struct {
    const char *const *texts;
    size_t n_texts;
    const int32_t *codes; /* per row: the number of its text, or a negative one for a gap */
    bool is_categorical;
} TextColumn;

bool frame_add_texts(Run *run, TableParser *parser, const char *name, const TextColumn *column, size_t n_rows);

/* Adds the label's column, under a name that no other has. Returns that, or NULL on failure. Without `values` it has
 * a number that is no code for a gap, and the dataset's labels must be replaced. */
const char *frame_add_label(Run *run, TableParser *parser, const char *name, const double *values, size_t n_rows);

bool frame_settle_shape(Run *run, TableParser *parser, const Settings *settings);

#endif
