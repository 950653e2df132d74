/* A command's DATA: a file in LIBSVM's format, or a table. */
#ifndef ACCGEN_CLI_INPUT_DATA_H
#define ACCGEN_CLI_INPUT_DATA_H

#include "base/arguments.h"
#include "base/outputs.h"
#include "input/cell_rows.h"
#include "input/table_file.h"

/* For every command that reads data. */
extern const Flag DATA_FLAGS[];
#define DATA_HEADING "Data, which is in LIBSVM's format, or is a table or a .npy file"

typedef struct {
    Console *console;
    accgen_reader *reader;
    accgen_sheet *sheet;        /* for a table, ARFF included; NULL for LIBSVM's format */
    TableFile table;            /* for a table with a delimiter */
    const char *array, *labels; /* a .npy file's path, and that of its labels; or NULL */
    bool is_arff, is_finished;
    CellRows joined; /* further columns of a table, with their headings; or none */
    size_t n_joined; /* of the table's rows, its header included */
} DataFile;

/* A table's sheet may then be told what to follow. The file must not move, and data_close must follow even if this
 * fails. */
bool data_open(DataFile *file, Console *console, const char *path);
/* All the rows that are left, or only the next few megabytes. *out is NULL at the end. */
bool data_read(DataFile *file, bool to_the_end, accgen_dataset **out);
/* Only hands a table's cells on. */
bool data_feed(DataFile *file, bool to_the_end);
void data_close(DataFile *file);

/* Gives a .npy file the labels that this flag names. It complains of the flag with other data. */
bool data_take_labels(DataFile *file, const char *flag, bool are_needed);

/* All of the file that a flag names, in the columns of DATA's rows. */
bool data_read_like(Console *console, const char *flag, const char *labels_flag, const accgen_dataset *data,
                    bool is_table, accgen_dataset **out);

#endif
