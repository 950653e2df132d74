/* A small table, held as text. */
#ifndef ACCGEN_CLI_INPUT_CELL_ROWS_H
#define ACCGEN_CLI_INPUT_CELL_ROWS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    char **cells;
    size_t count, room, width;
} CellRows;

/* Copies `length` bytes. It complains of failure. */
bool cell_rows_add(CellRows *rows, const char *text, size_t length);
void cell_rows_free(CellRows *rows);

#endif
