/* A command's DATA: a file in LIBSVM's format, or a table. */
#ifndef ACCGEN_CLI_DATA_H
#define ACCGEN_CLI_DATA_H

#include "arguments.h"
#include "outputs.h"
#include "table_file.h"

/* For every command that reads data. */
#define DATA_FLAGS                                                                                                     \
    {"format", required_argument, NULL, FLAG_FORMAT}, {"delimiter", required_argument, NULL, FLAG_DELIMITER},          \
        {"header", optional_argument, NULL, FLAG_HEADER}, {"encoding", required_argument, NULL, FLAG_OPTION},          \
        {"decimal", required_argument, NULL, FLAG_TABLE}, {"label", required_argument, NULL, FLAG_TABLE},              \
        {"ignore", required_argument, NULL, FLAG_TABLE}, {"categorical", required_argument, NULL, FLAG_TABLE},         \
        {"missing", required_argument, NULL, FLAG_TABLE}, {                                                            \
        "relabel", required_argument, NULL, FLAG_TABLE                                                                 \
    }

void print_data_flags(void);

typedef struct {
    Console *console;
    accgen_reader *reader;
    accgen_sheet *sheet; /* for a table, ARFF included */
    TableFile table;     /* for a table with a delimiter */
    bool is_table, is_arff, is_finished;

} DataFile;

/* A table's sheet may then be told what to follow. data_close must follow even if this fails. */
bool data_open(DataFile *file, Console *console, const char *path);
/* All the rows that are left, or only the next few megabytes. *out is NULL at the end. */
bool data_read(DataFile *file, bool to_the_end, accgen_dataset **out);
void data_close(DataFile *file);

#endif
