#include "input/scores.h"

#include <stdlib.h>
#include <string.h>

const char *scores_flag(const Console *console, size_t number) {
    for (size_t i = 0; i < console->n_flags; i++)
        if (strcmp(console->flags[i].flag->name, "--scores") == 0 && number-- == 0)
            return console->flags[i].value;
    return NULL;
}

bool needs_scores(const accgen_model *model) {
    return model && accgen_model_part(model, "score_columns", NULL, 0) > 0;
}

static bool add_text(CellRows *rows, const char *text) {
    return cell_rows_add(rows, text, strlen(text));
}

/* A comma inside P(...) is a part of the label. */
static bool split_list(const char *list, CellRows *names) {
    for (const char *at = list, *end; at; at = *end ? end + 1 : NULL) {
        const char *opening = strstr(at, "P("), *closing = strstr(at, "),");
        end = !opening || opening > at + strcspn(at, ",") ? at + strcspn(at, ",")
              : closing                                   ? closing + 1
                                                          : at + strlen(at);
        if (!cell_rows_add(names, at, (size_t)(end - at)))
            return false;
    }
    return true;
}

/* ---- A second file ---- */

static bool name_columns(const Console *console, const accgen_model *model, size_t width, CellRows *names) {
    const char *list = scores_flag(console, 0);
    size_t count = needs_scores(model) ? accgen_model_part(model, "score_columns", NULL, 0) : 0;
    double *columns = calloc(count + 1, sizeof *columns);
    if (!columns)
        return complain("out of memory");
    bool ok = true;
    if (count > 0)
        accgen_model_part(model, "score_columns", columns, count);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_text(names, accgen_model_column_name(model, (size_t)columns[i]));
    free(columns);
    ok = ok && (names->count > 0 || !list || strstr(list, "P(*)") || split_list(list, names));
    for (size_t c = 0, n_named = names->count; ok && n_named == 0 && c < width; c++) {
        char name[32];
        snprintf(name, sizeof name, width > 1 ? "P(%zu)" : "score", c);
        ok = add_text(names, name);
    }
    names->width = width;
    return ok && (names->count == width || complain("%s has %zu columns, and the scores have %zu",
                                                    flag_value(console, "--scores-file"), width, names->count));
}

static bool read_array(DataFile *file, const accgen_model *model, CellRows *rows) {
    accgen_dataset *data = NULL;
    bool ok = data_read(file, true, &data) && name_columns(file->console, model, accgen_dataset_columns(data), rows);
    for (size_t i = 0; ok && i < accgen_dataset_rows(data) * rows->width; i++) {
        char number[32];
        snprintf(number, sizeof number, "%.17g", accgen_dataset_value(data, i / rows->width, i % rows->width));
        ok = add_text(rows, number);
    }
    accgen_dataset_free(data);
    return ok;
}

typedef struct {
    DataFile *file, *own;
    const accgen_model *model;
} Reading;

static bool take_cells(void *context, const char **cells, size_t count, size_t line) {
    const Reading *reading = context;
    CellRows *rows = &reading->file->joined;
    char *end;
    if (rows->count == 0 && ((void)strtod(*cells, &end), end > *cells) &&
        !name_columns(reading->file->console, reading->model, count, rows))
        return false;
    rows->width = rows->count ? rows->width : count;
    bool ok = count == rows->width || complain("%s: line %zu: it has %zu cells, and the first has %zu",
                                               reading->own->table.name, line, count, rows->width);
    for (size_t c = 0; ok && c < count; c++)
        ok = add_text(rows, cells[c]);
    return ok;
}

bool scores_file_join(DataFile *file, const accgen_model *model) {
    const char *path = flag_value(file->console, "--scores-file");
    if (!path)
        return true;
    if (!file->table.console)
        return complain("--scores-file is for a table with a header, in CSV or the like");
    Console *console = file->console;
    DataForm form = console->form;
    DataFile own;
    console->form = (DataForm){accgen_is_npy(path) ? FORMAT_NPY : FORMAT_TABLE};
    bool ok = data_open(&own, console, path);
    own.table.take = take_cells;
    own.table.context = &(Reading){file, &own, model};
    ok = ok && (own.array ? read_array(&own, model, &file->joined) : data_feed(&own, true));
    data_close(&own);
    console->form = form;
    return ok && (file->joined.count > 0 || complain("%s has no rows", path));
}

/* ---- Sources ---- */

typedef struct {
    const char *pattern; /* which ends in P(*) */
    CellRows *names;
} Search;

/* In the first line that has any. */
static bool take_matches(void *context, const char **cells, size_t count, size_t line) {
    const Search *search = context;
    size_t length = strlen(search->pattern) - strlen("*)");
    bool ok = true;
    (void)line;
    for (size_t c = 0, n_found = search->names->count; ok && n_found == 0 && c < count; c++)
        ok = strncmp(cells[c], search->pattern, length) != 0 || cells[c][strlen(cells[c]) - 1] != ')' ||
             add_text(search->names, cells[c]);
    return ok;
}

static bool find_matches(DataFile *file, const char *pattern, CellRows *names) {
    Console *console = file->console;
    Search search = {pattern, names};
    TableFile table = {0};
    const char *text = NULL;
    size_t size = 0;
    bool ok = take_matches(&search, (const char **)file->joined.cells, file->joined.width, 0) &&
              (!file->table.console ||
               (succeeded(console, accgen_reader_peek(file->reader, &text, &size, &console->error)) &&
                table_file_open(&table, console, file->table.name, file->table.delimiter, take_matches, &search) &&
                table_file_feed(&table, text, size)));
    if (table.console)
        table_file_close(&table);
    return ok;
}

bool add_scores(DataFile *file, const char *list, accgen_sources *sources) {
    Console *console = file->console;
    const char *pattern = list ? list : "P(*)", *star = strstr(pattern, "P(*)");
    bool is_pattern = star && !star[strlen("P(*)")];
    CellRows names = {0};
    bool ok = !list && file->joined.width == 1 ? add_text(&names, *file->joined.cells)
              : is_pattern                     ? find_matches(file, pattern, &names)
                                               : split_list(list, &names);
    ok = ok && (names.count > 0 || complain("no column's heading is like %s", pattern)) &&
         succeeded(console, accgen_sources_add_scores(sources, (const char *const *)names.cells, names.count,
                                                      list ? list : base_name(flag_value(console, "--scores-file")),
                                                      ACCGEN_UNPROVEN, &console->error));
    cell_rows_free(&names);
    return ok;
}
