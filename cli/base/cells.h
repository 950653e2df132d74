/* Writes text for a spreadsheet. */
#ifndef ACCGEN_CLI_BASE_CELLS_H
#define ACCGEN_CLI_BASE_CELLS_H

#include <stdio.h>

/* One cell of a table, quoted if need be. Text that a spreadsheet would run as a formula gets an apostrophe. */
void print_cell(FILE *out, const char *text, char delimiter);

#endif
