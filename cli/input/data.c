#include "input/data.h"

#include "input/sniff.h"

#include <string.h>

/* A table's first piece settles its columns, so it needs enough rows. */
enum { LEAST_ROWS = 250 };

static bool is_among(const char *word, const char *a, const char *b) {
    return strcmp(word, a) == 0 || strcmp(word, b) == 0;
}

static bool take_format(Console *console, const GivenFlag *given) {
    const char *kind = given->value;
    console->form.format = strcmp(kind, "libsvm") == 0 ? FORMAT_LIBSVM
                           : strcmp(kind, "npy") == 0  ? FORMAT_NPY
                           : strcmp(kind, "arff") == 0 ? FORMAT_ARFF
                                                       : FORMAT_TABLE;
    return console->form.format != FORMAT_TABLE || strcmp(kind, "table") == 0 || is_among(kind, "csv", "tsv") ||
           complain("--format takes libsvm, table, arff or npy, not '%s'", kind);
}

static bool take_delimiter(Console *console, const GivenFlag *given) {
    const char *word = given->value;
    const char *mark = is_among(word, "tab", "\\t") ? "\t" : is_among(word, "space", "blank") ? " " : word;
    console->form.delimiter = *mark;
    return (strlen(mark) == 1 && !strchr("\"\r\n", *mark)) ||
           complain("--delimiter takes one character, tab or space, not '%s'", word);
}

const Flag DATA_FLAGS[] = {
    {"--label", "COLUMN", "label", .needs_table = true},
    {"--ignore", "COLUMNS", "ignore", .needs_table = true},
    {"--categorical", "COLUMNS", "categorical", .needs_table = true},
    {"--numeric", "COLUMNS", "numeric", .needs_table = true},
    {"--case", "RULE", "case", .needs_table = true},
    {"--missing", "CODE", "missing", .needs_table = true},
    {"--relabel", "RULE", "relabel", .needs_table = true},
    {"--header", "[yes|no]", "header", .needs_table = true},
    {"--delimiter", "MARK",
     .help = "One character, or tab, or space for any run of blanks. Default: as the lines show.", take_delimiter,
     true},
    {"--decimal", "MARK", "decimal", .needs_table = true},
    {"--dates", "ORDER", "dates", .needs_table = true},
    {"--skip", "LINES", "skip", .needs_table = true},
    {"--encoding", "NAME", "encoding"},
    {"--format", "KIND", .help = "libsvm, table, arff or npy. Default: as the first line shows.", take_format},
    {"--labels", "FILE", .help = "A .npy file's labels: one on each line, or another .npy file."},
    {0}};

/* Lines of one cell in a wider table are titles or footers, and get no further columns. */
static bool add_to_sheet(void *context, const char **cells, size_t count, size_t line) {
    DataFile *file = context;
    const CellRows *joined = &file->joined;
    if (joined->width > 0 && (count > 1 || file->table.width <= 1)) {
        size_t first = file->n_joined++ * joined->width;
        if (first == joined->count)
            return complain("%s: line %zu: the file of scores has only %zu rows", file->table.name, line,
                            file->n_joined - 2);
        if (count < file->table.width)
            return complain("%s: line %zu: it has fewer cells than the others, so scores cannot be joined to it",
                            file->table.name, line);
        memcpy((void *)(cells + count), (const void *)(joined->cells + first), joined->width * sizeof *cells);
        count += joined->width;
    }
    return succeeded(file->console, accgen_sheet_add(file->sheet, cells, count, line, &file->console->error));
}

bool data_open(DataFile *file, Console *console, const char *path) {
    *file = (DataFile){.console = console};
    const char *text, *name = strcmp(path, "-") == 0 ? "standard input" : path;
    size_t size;
    if (console->form.format == FORMAT_UNSAID ? accgen_is_npy(path) : console->form.format == FORMAT_NPY) {
        file->array = path;
        return !console->form.table_flag ||
               complain("%s is for tables, and %s is an array", console->form.table_flag, name);
    }
    if (!succeeded(console, accgen_reader_open(path, console->options, &file->reader, &console->error)) ||
        !succeeded(console, accgen_reader_peek(file->reader, &text, &size, &console->error)))
        return false;
    if (size == 0)
        return complain("%s: line 1: the file has no rows; it is empty", name);
    const DataForm *form = &console->form;
    file->is_arff = form->format == FORMAT_UNSAID ? looks_like_arff(text, size) : form->format == FORMAT_ARFF;
    if (file->is_arff)
        return succeeded(console, accgen_sheet_new(name, 0, &file->sheet, &console->error));
    bool is_table =
        form->format == FORMAT_UNSAID ? form->delimiter || looks_like_table(text, size) : form->format == FORMAT_TABLE;
    if (!is_table)
        return !form->table_flag || complain("%s is for tables, and %s is in LIBSVM's format", form->table_flag, name);
    char delimiter = (char)(form->delimiter ? form->delimiter : likeliest_delimiter(text, size));
    return succeeded(console, accgen_sheet_new(name, delimiter, &file->sheet, &console->error)) &&
           table_file_open(&file->table, console, name, delimiter, add_to_sheet, file);
}

static bool feed_sheet(DataFile *file, const char *text, size_t size) {
    Console *console = file->console;
    if (!file->is_arff)
        return table_file_feed(&file->table, text, size);
    return size == 0 || succeeded(console, accgen_sheet_add_arff(file->sheet, text, size, &console->error));
}

bool data_take_labels(DataFile *file, const char *flag, bool are_needed) {
    file->labels = flag_value(file->console, flag);
    if (file->array)
        return file->labels || !are_needed || complain("%s has no labels; give %s FILE", file->array, flag);
    return !file->labels || complain("%s is for a .npy file; a table's label column is named by --label", flag);
}

static bool read_array(DataFile *file, accgen_dataset **out) {
    Console *console = file->console;
    file->is_finished = true;
    return succeeded(console, accgen_dataset_read_npy(file->array, console->options, out, &console->error)) &&
           (!file->labels ||
            succeeded(console, accgen_dataset_read_labels(*out, file->labels, console->options, &console->error)));
}

bool data_feed(DataFile *file, bool to_the_end) {
    Console *console = file->console;
    /* The last rows must come with the file's end, since they may be a footer. */
    for (bool has_enough = false; !file->is_finished;) {
        const char *text;
        size_t size;
        if (!succeeded(console, accgen_reader_peek(file->reader, &text, &size, &console->error)))
            return false;
        if (has_enough && size > 0)
            return true;
        if (!feed_sheet(file, text, size))
            return false;
        accgen_reader_skip(file->reader);
        file->is_finished = size == 0;
        has_enough = !to_the_end && accgen_sheet_rows(file->sheet) >= LEAST_ROWS;
    }
    const CellRows *joined = &file->joined;
    return file->n_joined * joined->width == joined->count ||
           complain("%s has %zu rows under its header, and the file of scores has %zu", file->table.name,
                    file->n_joined - 1, joined->count / joined->width - 1);
}

bool data_read(DataFile *file, bool to_the_end, accgen_dataset **out) {
    Console *console = file->console;
    *out = NULL;
    if (file->array)
        return file->is_finished || read_array(file, out);
    if (!file->sheet)
        return succeeded(console, (to_the_end ? accgen_reader_rest : accgen_reader_next)(file->reader, console->options,
                                                                                         out, &console->error));
    return file->is_finished || (data_feed(file, to_the_end) &&
                                 succeeded(console, accgen_sheet_take(file->sheet, file->is_finished, console->options,
                                                                      out, &console->error)));
}

void data_close(DataFile *file) {
    if (file->table.console)
        table_file_close(&file->table);
    cell_rows_free(&file->joined);
    accgen_sheet_free(file->sheet);
    accgen_reader_free(file->reader);
}

bool data_read_like(Console *console, const char *flag, const char *labels_flag, const accgen_dataset *data,
                    bool is_table, accgen_dataset **out) {
    DataFile file;
    bool ok = data_open(&file, console, flag_value(console, flag)) && data_take_labels(&file, labels_flag, true) &&
              ((file.sheet != NULL) == is_table || complain("DATA and %s must both be tables, or neither", flag));
    if (ok && file.sheet)
        accgen_sheet_like_dataset(file.sheet, data);
    ok = ok && data_read(&file, true, out);
    data_close(&file);
    return ok;
}
