/* Cuts a table's lines into cells, with libcsv, and hands on each row. */
#ifndef ACCGEN_CLI_INPUT_TABLE_FILE_H
#define ACCGEN_CLI_INPUT_TABLE_FILE_H

#include "base/console.h"
#include "input/sniff.h"

#include <csv.h>

/* It complains of failure. `cells` has room for as many again as a table may have. */
typedef bool (*TakeCells)(void *context, const char **cells, size_t count, size_t line);

typedef struct {
    Console *console;
    const char *name;
    TakeCells take;
    void *context;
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
bool table_file_open(TableFile *file, Console *console, const char *name, char delimiter, TakeCells take,
                     void *context);
/* Takes whole lines. A size of 0 is the end of the file. */
bool table_file_feed(TableFile *file, const char *text, size_t size);
void table_file_close(TableFile *file);

#endif
