#include "data.h"

#include "sniff.h"

#include <string.h>

/* A table's first piece settles its columns, so it needs enough rows. */
enum { LEAST_ROWS = 250 };

void print_data_flags(void) {
    puts("\nData, which is in LIBSVM's format or is a table:");
    print_flag("--format KIND", "libsvm, table or arff. Default: as the first line shows.");
    print_flag("--delimiter MARK",
               "One character, or tab, or space for any run of blanks. Default: as the lines show.");
    print_option("--header [yes|no]", "header");
    print_option("--decimal MARK", "decimal");
    print_option("--encoding NAME", "encoding");
    print_option("--label COLUMN", "label");
    print_option("--ignore COLUMNS", "ignore");
    print_option("--categorical COLUMNS", "categorical");
    print_option("--missing CODE", "missing");
    print_option("--relabel RULE", "relabel");
}

bool data_open(DataFile *file, Console *console, const char *path) {
    *file = (DataFile){.console = console};
    const char *text, *name = strcmp(path, "-") == 0 ? "standard input" : path;
    size_t size;
    if (!succeeded(console, accgen_reader_open(path, console->options, &file->reader, &console->error)) ||
        !succeeded(console, accgen_reader_peek(file->reader, &text, &size, &console->error)))
        return false;
    if (size == 0)
        return complain("%s: line 1: the file has no rows; it is empty", name);
    const DataForm *form = &console->form;
    file->is_arff = form->format == FORMAT_UNSAID ? looks_like_arff(text, size) : form->format == FORMAT_ARFF;
    if (file->is_arff) {
        file->is_table = true;
        return succeeded(console, accgen_sheet_new(name, 0, &file->sheet, &console->error));
    }
    file->is_table =
        form->format == FORMAT_UNSAID ? form->delimiter || looks_like_table(text, size) : form->format == FORMAT_TABLE;
    if (!file->is_table)
        return !form->table_flag ||
               complain("--%s is for tables, and %s is in LIBSVM's format", form->table_flag, name);
    char delimiter = (char)(form->delimiter ? form->delimiter : likeliest_delimiter(text, size));
    return succeeded(console, accgen_sheet_new(name, delimiter, &file->sheet, &console->error)) &&
           table_file_open(&file->table, console, name, delimiter, file->sheet);
}

static bool feed_sheet(DataFile *file, const char *text, size_t size) {
    Console *console = file->console;
    if (!file->is_arff)
        return table_file_feed(&file->table, text, size);
    return size == 0 || succeeded(console, accgen_sheet_add_arff(file->sheet, text, size, &console->error));
}

bool data_read(DataFile *file, bool to_the_end, accgen_dataset **out) {
    Console *console = file->console;
    *out = NULL;
    if (!file->is_table)
        return succeeded(console, (to_the_end ? accgen_reader_rest : accgen_reader_next)(file->reader, console->options,
                                                                                         out, &console->error));
    if (file->is_finished)
        return true;
    do {
        const char *text;
        size_t size;
        if (!succeeded(console, accgen_reader_peek(file->reader, &text, &size, &console->error)) ||
            !feed_sheet(file, text, size))
            return false;
        accgen_reader_skip(file->reader);
        file->is_finished = size == 0;
    } while (!file->is_finished && (to_the_end || accgen_sheet_rows(file->sheet) < LEAST_ROWS));
    return succeeded(console,
                     accgen_sheet_take(file->sheet, file->is_finished, console->options, out, &console->error));
}

void data_close(DataFile *file) {
    if (file->table.console)
        table_file_close(&file->table);
    accgen_sheet_free(file->sheet);
    accgen_reader_free(file->reader);
}
