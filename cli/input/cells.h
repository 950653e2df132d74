/* Where a line's cells end. This alone follows the quotation marks, apart from libcsv. */
#ifndef ACCGEN_CLI_INPUT_CELLS_H
#define ACCGEN_CLI_INPUT_CELLS_H

#include <stdbool.h>

/* Starts as {0}, and carries a quoted cell over to the next line. */
typedef struct {
    bool is_open;
    bool has_stray; /* a mark inside a cell that is not quoted */
} Quotes;

/* The delimiter or newline that ends the cell at `at`. A space stands for any blank, and leading blanks are passed. */
const char *cell_end(const char *at, char delimiter, Quotes *quotes);

#endif
