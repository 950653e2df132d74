#include "input/table_file.h"

#include <stdlib.h>
#include <string.h>

/* Just past the library's limits, so that it is the one to refuse. Pages that no row reaches cost no memory. */
enum { MOST_CELLS = 100001, MOST_CELL_BYTES = (1 << 16) + 1, MOST_ROW_BYTES = 16 << 20, SLICE_BYTES = 1 << 14 };

static bool reject(TableFile *file, const char *cause) {
    if (!file->has_failed)
        complain("%s: line %zu: %s", file->name, file->row_line, cause);
    file->has_failed = true;
    return false;
}

static void take_row(int ending, void *context) {
    (void)ending;
    TableFile *file = context;
    file->has_failed = file->has_failed || !file->take(file->context, file->cells, file->n_cells, file->row_line);
    file->n_bytes = file->n_cells = 0;
}

static void take_cell(void *text, size_t size, void *context) {
    TableFile *file = context;
    if (file->has_failed || (file->n_bytes + size >= MOST_ROW_BYTES && !reject(file, "the row is longer than 16 MB")))
        return;
    char *cell = file->text + file->n_bytes;
    if (size > 0)
        memcpy(cell, text, size);
    cell[size] = '\0';
    file->n_bytes += size + 1;
    file->cells[file->n_cells++] = cell;
    if (file->n_cells == MOST_CELLS)
        take_row(0, file);
}

bool table_file_open(TableFile *file, Console *console, const char *name, char delimiter, TakeCells take,
                     void *context) {
    *file = (TableFile){.console = console, .name = name, .take = take, .context = context, .delimiter = delimiter};
    csv_init(&file->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&file->parser, (unsigned char)delimiter);
    csv_set_blk_size(&file->parser, SLICE_BYTES);
    file->text = malloc(MOST_ROW_BYTES);
    file->cells = malloc((size_t)2 * MOST_CELLS * sizeof *file->cells);
    return (file->text && file->cells) || complain("out of memory");
}

static bool parse(TableFile *file, const char *text, size_t size) {
    for (size_t slice; size > 0 && !file->has_failed; text += slice, size -= slice) {
        slice = size < SLICE_BYTES ? size : SLICE_BYTES;
        if (csv_parse(&file->parser, text, slice, take_cell, take_row, file) != slice)
            reject(file,
                   csv_error(&file->parser) == CSV_EPARSE
                       ? "a quotation mark is out of place; one inside a cell must be doubled, and the cell quoted"
                       : "out of memory");
        if (csv_get_buffer_size(&file->parser) > MOST_CELL_BYTES + 2 * (size_t)SLICE_BYTES)
            reject(file, "a cell is longer than 65536 bytes, or a quotation mark is not closed");
    }
    return !file->has_failed;
}

/* Where blanks are the delimiter, a run of them goes to libcsv as one, and at a line's ends as none. */
static void parse_line(TableFile *file, const char *line) {
    const char *unparsed = line;
    for (const char *cell = line, *end = NULL; !end || *end != '\n'; cell = end + 1) {
        if (file->delimiter == ' ' && !file->quotes.is_open) {
            unparsed = cell += strspn(cell, " \t");
            parse(file, " ", end && *cell != '\r' && *cell != '\n');
        }
        end = cell_end(cell, file->delimiter, &file->quotes);
        if (file->delimiter == ' ' || *end == '\n')
            parse(file, unparsed, (size_t)(end - unparsed) + (*end == '\n'));
    }
}

bool table_file_feed(TableFile *file, const char *text, size_t size) {
    if (size == 0)
        return (csv_fini(&file->parser, take_cell, take_row, file) == 0 ||
                reject(file, "a quotation mark is not closed")) &&
               !file->has_failed;
    if (file->line == 0)
        file->width = usual_cells(text, size, file->delimiter);
    for (const char *line = text, *end; line < text + size && !file->has_failed; line = end + 1) {
        end = line + strcspn(line, "\n");
        file->line++;
        if (!file->quotes.is_open && is_comment(line, file->delimiter, file->width))
            continue;
        file->row_line = file->quotes.is_open ? file->row_line : file->line;
        parse_line(file, line);
    }
    return !file->has_failed;
}

void table_file_close(TableFile *file) {
    csv_free(&file->parser);
    free(file->text);
    free((void *)file->cells);
}
