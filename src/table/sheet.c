#include "table/sheet.h"

#include "table/cells.h"

#include <stdio.h>
#include <string.h>

static bool is_utf8(const Sheet *sheet, const char *text, size_t length) {
    bool is_ascii = true;
    for (size_t i = 0; i < length; i++)
        is_ascii &= (unsigned char)text[i] < 0x80;
    char *from = (char *)text, *to = sheet->text + sheet->n_bytes;
    return is_ascii || iconv(sheet->checker, &from, &(size_t){length}, &to, &(size_t){length}) != (size_t)-1;
}

static bool add_cell(Run *run, Sheet *sheet, const char *cell, size_t place) {
    size_t length;
    cell = trim_blanks(cell, &length);
    if (length > MAX_CELL_BYTES)
        return sheet_reject(run, sheet, sheet->n_rows, "column %zu is longer than %d bytes", place + 1, MAX_CELL_BYTES);
    sheet->text = arena_grow(&sheet->arena, sheet->text, &sheet->byte_room, sheet->n_bytes + length + 1, 1);
    if (!run_granted(run, &sheet->arena))
        return false;
    if (!is_utf8(sheet, cell, length))
        return sheet_reject(run, sheet, sheet->n_rows,
                            "column %zu is not UTF-8; name the file's encoding, as in --encoding windows-1252",
                            place + 1);
    sheet->cells[sheet->n_cells++] = sheet->n_bytes;
    *(char *)mempcpy(sheet->text + sheet->n_bytes, cell, length) = '\0';
    sheet->n_bytes += length + 1;
    return true;
}

bool sheet_add(Run *run, Sheet *sheet, const char *const *cells, size_t count, size_t line) {
    sheet->rows = arena_grow(&sheet->arena, sheet->rows, &sheet->row_room, sheet->n_rows + 1, sizeof(SheetRow));
    sheet->cells = arena_grow(&sheet->arena, sheet->cells, &sheet->cell_room,
                              sheet->n_cells + smaller_size(count, MAX_COLUMNS), sizeof(size_t));
    if (!run_granted(run, &sheet->arena))
        return false;
    sheet->rows[sheet->n_rows] = (SheetRow){sheet->n_cells, count, line};
    if (count > MAX_COLUMNS || sheet->n_rows == MAX_ROWS)
        return sheet_reject(run, sheet, sheet->n_rows, "more than %d columns or %zu rows", MAX_COLUMNS, MAX_ROWS);
    size_t bytes_before = sheet->n_bytes;
    for (size_t place = 0; place < count; place++)
        if (!add_cell(run, sheet, cells[place], place))
            return false;
    if (sheet->n_bytes > bytes_before + count) {
        sheet->n_rows++;
    } else { /* all its cells are empty */
        sheet->n_bytes = bytes_before;
        sheet->n_cells -= count;
    }
    return true;
}

const char *sheet_value(const Sheet *sheet, size_t row, size_t column) {
    const char *text = sheet_cell(sheet, row, sheet->columns[column].place);
    if (sheet->schema.fields[column].role == ROLE_NUMBER ? cell_is_blank_number(text) : cell_is_blank(text))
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
