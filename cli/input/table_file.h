/* Cuts a table's lines into cells, with libcsv, and hands them to a sheet. */
#ifndef ACCGEN_CLI_INPUT_TABLE_FILE_H
#define ACCGEN_CLI_INPUT_TABLE_FILE_H

#include "base/console.h"
#include "input/sniff.h"

#include <csv.h>

typedef struct {
    Console *console;
    const char *name;
    accgen_sheet *sheet;
    struct csv_parser parser;
    char delimiter;
    size_t width; /* as the first lines show it */
    char *text;   /* the current row's cells, each with its NUL */
    const char **cells;
    size_t n_bytes, n_cells;
    size_t line, row_line;
    Quotes quotes;
    bool has_failed;
} TableFile;

/* table_file_close must follow even if this fails. */
bool table_file_open(TableFile *file, Console *console, const char *name, char delimiter, accgen_sheet *sheet);
/* Takes whole lines. A size of 0 is the end of the file. */
bool table_file_feed(TableFile *file, const char *text, size_t size);
void table_file_close(TableFile *file);

#endif
