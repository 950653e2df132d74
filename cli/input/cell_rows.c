#include "input/cell_rows.h"

#include "base/console.h"

#include <stdlib.h>
#include <string.h>

bool cell_rows_add(CellRows *rows, const char *text, size_t length) {
    if (rows->count == rows->room) {
        char **cells = realloc((void *)rows->cells, (2 * rows->room + 16) * sizeof *cells);
        if (!cells)
            return complain("out of memory");
        rows->cells = cells;
        rows->room = 2 * rows->room + 16;
    }
    char *copy = calloc(length + 1, 1);
    if (!copy)
        return complain("out of memory");
    rows->cells[rows->count++] = memcpy(copy, text, length);
    return true;
}

void cell_rows_free(CellRows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        free(rows->cells[i]);
    free((void *)rows->cells);
    *rows = (CellRows){0};
}
