#include "table/shape/frame.h"

#include "table/cells/cells.h"
#include "table/shape/decimal_mark.h"
#include "table/shape/shape.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool reject(Run *run, const TableParser *parser, const char *name, const char *cause) {
    return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s: column %zu (%.60s) %s", parser->file, parser->declared.count + 1,
                    name, cause);
}

/* The first column gives the rows. NULL on failure. */
static Attribute *next_attribute(Run *run, TableParser *parser, const char *name, size_t n_rows) {
    Declarations *declared = &parser->declared;
    if (n_rows == 0 || n_rows > MAX_ROWS || (declared->count > 0 && n_rows != parser->n_rows))
        reject(run, parser, name, n_rows == 0 ? "has no rows" : "differs in length from the first, or is too long");
    if (declared->count == MAX_COLUMNS || !is_utf8(parser->checker, name))
        reject(run, parser, "", "is one too many, or its name is not UTF-8");
    if (!run_ok(run))
        return NULL;
    parser->form = FORM_FRAME;
    declared->list =
        arena_grow(&parser->arena, declared->list, &declared->room, declared->count + 1, sizeof(Attribute));
    parser->rows = arena_grow(&parser->arena, parser->rows, &parser->row_room, n_rows, sizeof(TableRow));
    size_t length;
    name = trim_blanks(name, &length);
    char *copy = arena_array(&parser->arena, length + 1, 1);
    if (!run_granted(run, &parser->arena))
        return NULL;
    parser->n_rows = n_rows;
    declared->list[declared->count] = (Attribute){.listed.name = memcpy(copy, name, length)};
    return &declared->list[declared->count];
}

bool frame_add_numbers(Run *run, TableParser *parser, const char *name, const double *numbers, size_t n_rows) {
    Attribute *attribute = next_attribute(run, parser, name, n_rows);
    if (!attribute)
        return false;
    for (size_t row = 0; row < n_rows; row++)
        if (isinf(numbers[row]))
            return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line %zu: column %zu (%.60s) is not a finite number",
                            parser->file, row + 1, parser->declared.count + 1, name);
    attribute->own.numbers = arena_copy(&parser->arena, numbers, n_rows, sizeof *numbers);
    parser->declared.count++;
    return run_granted(run, &parser->arena);
}

/* Trims the texts, and puts them after an empty one. Sets where each starts. */
static bool copy_texts(Run *run, TableParser *parser, const TextColumn *column, size_t *starts, Attribute *attribute) {
    size_t room = 1, n_bytes = 1;
    for (size_t i = 0; i < column->n_texts; i++) {
        if (!column->texts[i] || strlen(column->texts[i]) > MAX_CELL_BYTES ||
            !is_utf8(parser->checker, column->texts[i]))
            return reject(run, parser, attribute->listed.name,
                          "has a text that is longer than 65536 bytes, or is not UTF-8");
        room += strlen(column->texts[i]) + 1;
    }
    char *texts = arena_array(&parser->arena, room, 1);
    for (size_t i = 0, length; texts && i < column->n_texts; i++, n_bytes += length + 1) {
        const char *text = trim_blanks(column->texts[i], &length);
        memcpy(texts + (starts[i] = n_bytes), text, length);
    }
    attribute->own = (FrameColumn){.texts = texts, .n_bytes = n_bytes};
    return run_granted(run, &parser->arena);
}

bool frame_add_texts(Run *run, TableParser *parser, const char *name, const TextColumn *column, size_t n_rows) {
    Attribute *attribute = next_attribute(run, parser, name, n_rows);
    if (!attribute)
        return false;
    Arena scratch = {0};
    size_t *of_text = arena_buffer(&scratch, column->n_texts, sizeof *of_text);
    size_t *starts = arena_buffer(&parser->arena, n_rows, sizeof *starts);
    bool ok = run_granted(run, &scratch) && copy_texts(run, parser, column, of_text, attribute);
    for (size_t row = 0; ok && row < n_rows; row++) {
        int32_t code = column->codes[row];
        ok = code < 0 || (size_t)code < column->n_texts || reject(run, parser, name, "has a code past its last text");
        starts[row] = ok && code >= 0 ? of_text[code] : 0;
    }
    arena_free(&scratch);
    attribute->type = column->is_categorical ? ATTRIBUTE_NOMINAL : ATTRIBUTE_CELLS;
    attribute->own.starts = starts;
    parser->declared.count += ok;
    return ok;
}

static bool has_column(const Declarations *declared, const char *name) {
    size_t c = 0;
    while (c < declared->count && strcasecmp(declared->list[c].listed.name, name) != 0)
        c++;
    return c < declared->count;
}

const char *frame_add_label(Run *run, TableParser *parser, const char *name, const double *values, size_t n_rows) {
    static const double STAND_IN = 0.123456789;
    if (n_rows != parser->n_rows) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "%s has %zu rows, and y has %zu", parser->file, parser->n_rows, n_rows);
        return NULL;
    }
    Arena arena = {0};
    size_t length;
    name = trim_blanks(name, &length);
    char *own = arena_array(&arena, length + parser->declared.count + 1, 1);
    double *stand_ins = arena_buffer(&arena, n_rows, sizeof *stand_ins);
    bool ok = run_granted(run, &arena);
    if (ok) {
        for (memcpy(own, name, length); has_column(&parser->declared, own); length++)
            own[length] = '_';
        for (size_t row = 0; row < n_rows; row++)
            stand_ins[row] = STAND_IN;
        ok = frame_add_numbers(run, parser, own, values ? values : stand_ins, n_rows);
    }
    arena_free(&arena);
    if (!ok)
        return NULL;
    Attribute *label = &parser->declared.list[parser->declared.count - 1];
    label->is_label = true;
    return label->listed.name;
}

bool frame_settle_shape(Run *run, TableParser *parser, const Settings *settings) {
    parser->width = parser->declared.count;
    parser->has_header = true;
    for (size_t row = 0; row < parser->n_rows; row++)
        parser->rows[row] = (TableRow){.count = parser->width, .line = row + 1, .weight = 1};
    if (!parser_make_fields(run, parser))
        return false;
    for (size_t c = 0; c < parser->width; c++) {
        const Attribute *attribute = &parser->declared.list[c];
        parser->schema.fields[c].name = attribute->listed.name;
        parser->columns[c].given.holds_text = attribute->type == ATTRIBUTE_NOMINAL;
        parser->columns[c].given.keeps_na = true;
        parser->columns[c].given.is_numeric = attribute->is_label;
    }
    return number_twins(run, parser) && settle_decimal_mark(run, parser, settings);
}
