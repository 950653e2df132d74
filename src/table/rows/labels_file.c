#include "table/rows/labels_file.h"

#include "data/classes.h"
#include "io/input.h"
#include "io/npy.h"
#include "table/cells/amounts.h"
#include "table/cells/cells.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t line;
} Entry;

typedef struct {
    Run *run;
    Arena arena;
    const char *name;
    iconv_t checker;
    bool is_text_file;
    size_t count, room;
    Entry *entries;
} LabelList;

static bool add_entry(LabelList *list, const char *text, size_t length, size_t line) {
    char *copy = arena_array(&list->arena, length + 1, 1);
    list->entries = arena_grow(&list->arena, list->entries, &list->room, list->count + 1, sizeof(Entry));
    if (!run_granted(list->run, &list->arena))
        return false;
    list->entries[list->count++] = (Entry){memcpy(copy, text, length), line};
    return true;
}

static bool list_array(LabelList *list, const char *path) {
    NpyArray array;
    bool ok = npy_read(list->run, &list->arena, path, &array) &&
              (array.columns == 1 ||
               RUN_FAIL(list->run, ACCGEN_ERR_FORMAT, "%s: the array has %zu columns, and labels need one", array.name,
                        array.columns));
    for (size_t r = 0; ok && r < array.rows; r++) {
        char text[MAX_NAME_BYTES + 1];
        ok = (npy_text(&array, r, text, sizeof text) ||
              RUN_FAIL(list->run, ACCGEN_ERR_FORMAT, "%s: item %zu is too long, or is not text", array.name, r)) &&
             add_entry(list, text, strlen(text), r + 1);
    }
    return ok;
}

/* A spreadsheet quotes a cell that has a comma, and doubles the quotation marks in it. */
static size_t unquote(char *text, size_t length) {
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return length;
    size_t kept = 0;
    for (size_t i = 1; i + 1 < length; i += text[i] == '"' ? 2 : 1)
        text[kept++] = text[i];
    return kept;
}

static bool list_lines(LabelList *list, const char *path, const char *encoding) {
    Input input;
    list->is_text_file = true;
    bool ok =
        input_open(list->run, &input, path, "labels file") && (!encoding || input_decode(list->run, &input, encoding));
    for (size_t number = 1; ok && (ok = input_chunk(list->run, &input)) && input.whole > 0;) {
        for (char *line = input.buffer, *end; ok && line < input.buffer + input.whole; line = end + 1, number++) {
            end = strchr(line, '\n');
            line[strcspn(line, "\r\n")] = '\0';
            size_t length;
            char *text = (char *)trim_blanks(line, &length);
            ok = length == 0 || add_entry(list, text, unquote(text, length), number);
        }
    }
    input_close(&input);
    return ok;
}

static bool reject(const LabelList *list, const Entry *entry, const char *cause) {
    return RUN_FAIL(list->run, ACCGEN_ERR_FORMAT, "%s: %s %zu: %s", list->name, list->is_text_file ? "line" : "label",
                    entry->line, cause);
}

/* NumPy writes 1 as 1.000000000000000000e+00. */
static bool read_entry(const LabelList *list, const Entry *entry, Arena *arena, Names *names, double *label) {
    char digits[32];
    const char *text = entry->text;
    double number;
    if (cell_is_blank_number(text))
        return reject(list, entry, "the label is missing");
    if (strlen(text) > MAX_NAME_BYTES || !is_utf8(list->checker, text))
        return reject(list, entry, "the label is longer than 1000 bytes, or is not UTF-8 (--encoding)");
    if (text_is_number(text, &number) && strpbrk(text, ".eE") && fabs(number) < 1e15) {
        snprintf(digits, sizeof digits, "%.15g", number);
        text = digits;
    }
    int32_t code = label_of_text(text);
    const char *known = names_find(names, code);
    *label = code;
    if (known)
        return spellings_agree(known, text, code) ||
               reject(list, entry, "the label cannot be told from an earlier one; rename one");
    return (names->count < MAX_CLASSES || reject(list, entry, "there are too many classes; are these labels?")) &&
           (names_add(names, arena, code, text) || run_out_of_memory(list->run));
}

/* One line too many is a heading if it is a word that never comes again. */
static bool has_heading(const LabelList *list, size_t rows) {
    if (!list->is_text_file || list->count != rows + 1 || cell_is_any_number(list->entries->text))
        return false;
    for (size_t i = 1; i < list->count; i++)
        if (strcmp(list->entries[i].text, list->entries->text) == 0)
            return false;
    return true;
}

bool labels_file_read(Run *run, const char *path, const Settings *settings, Dataset *data) {
    LabelList list = {run, .name = path, .checker = iconv_open("UTF-8", "UTF-8")};
    if ((intptr_t)list.checker == -1)
        return run_out_of_memory(run);
    Arena arena = {0};
    Names names = {0};
    double *labels = arena_buffer(&arena, data->count, sizeof *labels);
    bool ok = run_granted(run, &arena) &&
              (is_npy_file(path) ? list_array(&list, path) : list_lines(&list, path, settings->encoding));
    size_t first = ok && has_heading(&list, data->count);
    ok = ok && (list.count == first + data->count ||
                RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s has %zu labels, and the data has %zu rows", path, list.count,
                         data->count));
    for (size_t r = 0; ok && list.entries && r < data->count; r++)
        ok = type_is_regression(settings->type)
                 ? text_is_number(list.entries[first + r].text, &labels[r]) ||
                       reject(&list, &list.entries[first + r], "the value is not a number")
                 : read_entry(&list, &list.entries[first + r], &arena, &names, &labels[r]);
    if (ok) {
        data->labels = labels;
        data->names = names;
        arena_adopt(&data->arena, &arena);
    }
    arena_free(&arena);
    arena_free(&list.arena);
    iconv_close(list.checker);
    return ok;
}
