/* A table is first read whole, with the help of all its sources. Sources that are then skipped, rows of weight 0 and
 * values that could not be hidden must leave no trace in it. */
#ifndef ACCGEN_TABLE_ROWS_READ_AGAIN_H
#define ACCGEN_TABLE_ROWS_READ_AGAIN_H

#include "table/table_parser.h"

typedef struct {
    const Schema **layouts; /* all that are followed */
    size_t n_layouts;
    size_t least_values; /* a column of numbers with fewer, among more rows, is left empty */
} Reading;

/* Whether the cells that `data` has kept would give something else in this way, or without its rows of weight 0. */
bool reading_differs(const Dataset *data, const Reading *reading);
/* Reads them so. The result takes the data's place, and lives in `arena`. */
bool read_again(Run *run, Arena *arena, const Reading *reading, Dataset *data);
/* For a caller that needs the same rows as before. Returns false. */
bool reject_changed_rows(Run *run, const Dataset *data);

#endif
