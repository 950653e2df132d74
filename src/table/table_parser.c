#include "table/table_parser.h"

#include "table/cells.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool sheet_is_utf8(const Sheet *sheet, const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    char *from = (char *)text, room[256];
    for (size_t left = strlen(text); left > 0;)
        if (iconv(sheet->checker, &from, &left, &(char *){room}, &(size_t){sizeof room}) == (size_t)-1 &&
            errno != E2BIG)
            return false;
    return true;
}

bool sheet_add_cell(Run *run, Sheet *sheet, const char *cell, size_t place) {
    size_t length;
    cell = trim_blanks(cell, &length);
    if (length > MAX_CELL_BYTES)
        return sheet_reject(run, sheet, sheet->n_rows, "column %zu is longer than %d bytes", place + 1, MAX_CELL_BYTES);
    sheet->text = arena_grow(&sheet->arena, sheet->text, &sheet->byte_room, sheet->n_bytes + length + 1, 1);
    sheet->cells = arena_grow(&sheet->arena, sheet->cells, &sheet->cell_room, sheet->n_cells + 1, sizeof(SheetCell));
    if (!run_granted(run, &sheet->arena))
        return false;
    if (!sheet_is_utf8(sheet, cell))
        return sheet_reject(run, sheet, sheet->n_rows,
                            "column %zu is not UTF-8; name the file's encoding, as in --encoding windows-1252",
                            place + 1);
    sheet->cells[sheet->n_cells++] = (SheetCell){sheet->n_bytes, place};
    sheet->rows[sheet->n_rows].n_stored++;
    *(char *)mempcpy(sheet->text + sheet->n_bytes, cell, length) = '\0';
    sheet->n_bytes += length + 1;
    return true;
}

bool sheet_begin_row(Run *run, Sheet *sheet, size_t line) {
    sheet->rows = arena_grow(&sheet->arena, sheet->rows, &sheet->row_room, sheet->n_rows + 1, sizeof(SheetRow));
    if (!run_granted(run, &sheet->arena))
        return false;
    sheet->rows[sheet->n_rows] = (SheetRow){.first = sheet->n_cells, .line = line, .weight = 1};
    return sheet->n_rows < MAX_ROWS || sheet_reject(run, sheet, sheet->n_rows, "more than %zu rows", MAX_ROWS);
}

bool sheet_add(Run *run, Sheet *sheet, const char *const *cells, size_t count, size_t line) {
    if (!sheet_begin_row(run, sheet, line))
        return false;
    if (count > MAX_COLUMNS)
        return sheet_reject(run, sheet, sheet->n_rows, "more than %d columns", MAX_COLUMNS);
    size_t bytes_before = sheet->n_bytes;
    for (size_t place = 0; place < count; place++)
        if (!sheet_add_cell(run, sheet, cells[place], place))
            return false;
    if (sheet->n_bytes > bytes_before + count) {
        sheet->rows[sheet->n_rows++].count = count;
    } else { /* all its cells are empty */
        sheet->n_bytes = bytes_before;
        sheet->n_cells -= count;
    }
    return true;
}

static int compare_places(const void *place, const void *cell) {
    size_t wanted = *(const size_t *)place, found = ((const SheetCell *)cell)->place;
    return (wanted > found) - (wanted < found);
}

const char *sheet_cell(const Sheet *sheet, size_t row, size_t place) {
    const SheetRow *span = &sheet->rows[row];
    if (place >= span->count)
        return "";
    const SheetCell *cell = NULL;
    if (span->n_stored == span->count)
        cell = &sheet->cells[span->first + place];
    else if (span->n_stored > 0)
        cell = bsearch(&place, sheet->cells + span->first, span->n_stored, sizeof *cell, compare_places);
    return cell ? sheet->text + cell->start : sheet->declared.list[place].omitted;
}

bool sheet_make_fields(Run *run, Sheet *sheet) {
    Schema *schema = &sheet->schema;
    /* One spare, for a label that is not there. */
    schema->fields = arena_array(&sheet->arena, sheet->width + 1, sizeof(Field));
    sheet->columns = arena_array(&sheet->arena, sheet->width + 1, sizeof(SheetColumn));
    if (!run_granted(run, &sheet->arena))
        return false;
    for (size_t c = 0; c < sheet->width; c++) {
        schema->fields[c].name = "";
        sheet->columns[c].place = c;
    }
    schema->count = schema->n_given = sheet->width;
    return true;
}

bool sheet_index_names(Run *run, Sheet *sheet, size_t *twin) {
    Schema *schema = &sheet->schema;
    *twin = NO_COLUMN;
    if (!schema_finish(schema, &sheet->arena))
        return run_out_of_memory(run);
    for (size_t c = 0; c < schema->count && *twin == NO_COLUMN; c++)
        if (schema->fields[c].name[0] && schema_find(schema, schema->fields[c].name) != &schema->fields[c])
            *twin = c;
    return true;
}

static bool is_missing(const Sheet *sheet, size_t column, const char *text) {
    if (sheet->is_arff)
        return !*text;
    return sheet->schema.fields[column].role == ROLE_NUMBER ? cell_is_blank_number(text) : cell_is_blank(text);
}

const char *sheet_value(const Sheet *sheet, size_t row, size_t column) {
    const char *text = sheet_cell(sheet, row, sheet->columns[column].place);
    if (is_missing(sheet, column, text))
        return NULL;
    for (size_t i = 0; i < sheet->schema.n_rules; i++) {
        const Rule *rule = &sheet->schema.rules[i];
        if (!rule->becomes && (rule->column == 0 || rule->column == column + 1) &&
            cells_agree(text, rule->text, sheet->mark))
            return NULL;
    }
    return text;
}

Spelling column_title(const Sheet *sheet, size_t column) {
    Spelling title;
    const char *name = sheet->schema.fields[column].name;
    snprintf(title.text, sizeof title.text, *name ? "%zu (%.60s)" : "%zu", sheet->columns[column].place + 1, name);
    return title;
}

bool sheet_reject(Run *run, const Sheet *sheet, size_t row, const char *format, ...) {
    char cause[360];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line %zu: %s", sheet->file, sheet->rows[row].line, cause);
}

bool sheet_row_fits(const Sheet *sheet, size_t row, size_t width) {
    size_t count = sheet->rows[row].count;
    while (count > width && !*sheet_cell(sheet, row, count - 1))
        count--;
    return count == width;
}

bool check_widths(Run *run, Sheet *sheet) {
    size_t kept = sheet->first_row;
    for (size_t row = sheet->first_row; row < sheet->n_rows; row++) {
        if (sheet_row_fits(sheet, row, sheet->width))
            sheet->rows[kept++] = sheet->rows[row];
        else if (*sheet_cell(sheet, row, 0) != '#')
            return sheet_reject(run, sheet, row, "%zu cells, where the table has %zu columns", sheet->rows[row].count,
                                sheet->width);
    }
    sheet->n_rows = kept;
    return true;
}
