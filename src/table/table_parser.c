#include "table/table_parser.h"

#include "table/cells/cells.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A frame is read across more columns than a processor follows by itself. */
enum { ROWS_AHEAD = 16 };

bool parser_add_cell(Run *run, TableParser *parser, const char *cell, size_t place) {
    size_t length;
    cell = trim_blanks(cell, &length);
    if (length > MAX_CELL_BYTES)
        return parser_reject(run, parser, parser->n_rows, "column %zu is longer than %d bytes", place + 1,
                             MAX_CELL_BYTES);
    parser->text = arena_grow(&parser->arena, parser->text, &parser->byte_room, parser->n_bytes + length + 1, 1);
    parser->cells =
        arena_grow(&parser->arena, parser->cells, &parser->cell_room, parser->n_cells + 1, sizeof(TableCell));
    if (!run_granted(run, &parser->arena))
        return false;
    if (!is_utf8(parser->checker, cell))
        return parser_reject(run, parser, parser->n_rows,
                             "column %zu is not UTF-8; name the file's encoding, as in --encoding windows-1252",
                             place + 1);
    parser->cells[parser->n_cells++] = (TableCell){parser->n_bytes & ((1ULL << 44) - 1), place & ((1U << 20) - 1)};
    parser->rows[parser->n_rows].n_stored++;
    *(char *)mempcpy(parser->text + parser->n_bytes, cell, length) = '\0';
    parser->n_bytes += length + 1;
    return true;
}

bool parser_begin_row(Run *run, TableParser *parser, size_t line) {
    parser->rows = arena_grow(&parser->arena, parser->rows, &parser->row_room, parser->n_rows + 1, sizeof(TableRow));
    if (!run_granted(run, &parser->arena))
        return false;
    parser->n_taken = 0;
    parser->rows[parser->n_rows] = (TableRow){.first = parser->n_cells, .line = line, .weight = 1};
    return parser->n_rows < MAX_ROWS || parser_reject(run, parser, parser->n_rows, "more than %zu rows", MAX_ROWS);
}

bool parser_add(Run *run, TableParser *parser, const char *const *cells, size_t count, size_t line) {
    if (!parser_begin_row(run, parser, line))
        return false;
    if (count > MAX_COLUMNS)
        return parser_reject(run, parser, parser->n_rows, "more than %d columns", MAX_COLUMNS);
    size_t bytes_before = parser->n_bytes;
    for (size_t place = 0; place < count; place++)
        if (!parser_add_cell(run, parser, cells[place], place))
            return false;
    if (parser->n_bytes > bytes_before + count) {
        parser->rows[parser->n_rows++].count = count;
    } else { /* all its cells are empty */
        parser->n_bytes = bytes_before;
        parser->n_cells -= count;
    }
    return true;
}

static int compare_places(const void *place, const void *cell) {
    size_t wanted = *(const size_t *)place, found = ((const TableCell *)cell)->place;
    return (wanted > found) - (wanted < found);
}

const char *parser_cell(const TableParser *parser, size_t row, size_t place) {
    const TableRow *span = &parser->rows[row];
    if (place >= span->count)
        return "";
    if (parser->form == FORM_FRAME) {
        const FrameColumn *own = &parser->declared.list[place].own;
        __builtin_prefetch(own->starts ? (const void *)(own->starts + row + ROWS_AHEAD)
                                       : own->numbers + row + ROWS_AHEAD);
        return own->starts ? own->texts + own->starts[row] : isnan(own->numbers[row]) ? "" : "0";
    }
    const TableCell *cell = NULL;
    if (span->n_stored == span->count)
        cell = &parser->cells[span->first + place];
    else if (span->n_stored > 0)
        cell = bsearch(&place, parser->cells + span->first, span->n_stored, sizeof *cell, compare_places);
    return cell ? parser->text + cell->start : parser->declared.list[place].omitted;
}

bool parser_make_fields(Run *run, TableParser *parser) {
    Schema *schema = &parser->schema;
    /* One spare, for a label that is not there. */
    schema->fields = arena_array(&parser->arena, parser->width + 1, sizeof(Field));
    parser->columns = arena_array(&parser->arena, parser->width + 1, sizeof(TableColumn));
    if (!run_granted(run, &parser->arena))
        return false;
    for (size_t c = 0; c < parser->width; c++) {
        schema->fields[c].name = "";
        parser->columns[c].given.place = c;
    }
    schema->count = schema->n_given = parser->width;
    return true;
}

bool parser_index_names(Run *run, TableParser *parser, size_t *twin) {
    Schema *schema = &parser->schema;
    *twin = NO_COLUMN;
    if (!schema_finish(schema, &parser->arena))
        return run_out_of_memory(run);
    for (size_t c = 0; c < schema->count && *twin == NO_COLUMN; c++)
        if (schema->fields[c].name[0] && schema_find(schema, schema->fields[c].name) != &schema->fields[c])
            *twin = c;
    return true;
}

bool parser_add_rule(Run *run, TableParser *parser, size_t column, const char *text, size_t length,
                     const char *becomes) {
    Schema *schema = &parser->schema;
    char *copy = arena_array(&parser->arena, length + 1, 1);
    Rule rule = {column, copy, becomes ? arena_text(&parser->arena, becomes) : NULL};
    schema->rules = arena_grow(&parser->arena, schema->rules, &parser->rule_room, schema->n_rules + 1, sizeof rule);
    if (!run_granted(run, &parser->arena))
        return false;
    memcpy(copy, text, length);
    for (size_t i = 0; i < schema->n_rules; i++) /* the first of its kind stands */
        if (schema->rules[i].column == column && !schema->rules[i].becomes == !becomes &&
            strcmp(schema->rules[i].text, copy) == 0)
            return true;
    if (length > 0)
        schema->rules[schema->n_rules++] = rule;
    return true;
}

static GapCode code_of_text(const char *text, Decimal mark) {
    GapCode code = {text};
    if (!text_is_number(text, &code.value) && !cell_number(text, mark, &code.value))
        code.value = NAN;
    return code;
}

bool parser_index_codes(Run *run, TableParser *parser) {
    const Schema *schema = &parser->schema;
    for (size_t c = 0; c < schema->count; c++)
        parser->columns[c].n_codes = 0;
    size_t room = 0;
    for (const Rule *rule = schema->rules; rule < schema->rules + schema->n_rules; rule++)
        room += rule->becomes ? 0 : rule->column ? 1 : schema->count;
    GapCode *codes = room ? arena_buffer(&parser->arena, room, sizeof *codes) : NULL;
    for (size_t c = 0; codes && c < schema->count; c++) {
        TableColumn *column = &parser->columns[c];
        for (const Rule *rule = schema->rules; rule < schema->rules + schema->n_rules; rule++)
            if (!rule->becomes && (rule->column == 0 || rule->column == c + 1))
                codes[column->n_codes++] = code_of_text(rule->text, parser->mark);
        column->codes = codes;
        codes += column->n_codes;
    }
    return run_granted(run, &parser->arena);
}

static const double *numbers_at(const TableParser *parser, size_t place) {
    return parser->form == FORM_FRAME && place < parser->width ? parser->declared.list[place].own.numbers : NULL;
}

void parser_number(const TableParser *parser, size_t row, size_t column, NumberCell *cell) {
    const TableColumn *known = &parser->columns[column];
    const double *numbers = numbers_at(parser, known->given.place);
    if (numbers)
        __builtin_prefetch(numbers + row + ROWS_AHEAD);
    const char *text = numbers ? "" : parser_cell(parser, row, known->given.place);
    *cell = (NumberCell){CELL_GAP, .amount.value = numbers ? numbers[row] : (double)NAN};
    if (known->is_withheld || (!*text && isnan(cell->amount.value)))
        return;
    bool is_amount = numbers || cell_amount(text, parser->mark, &cell->amount);
    double value = is_amount && !cell->amount.has_limit ? cell->amount.value : (double)NAN;
    for (const GapCode *code = known->codes; known->n_codes > 0 && code < known->codes + known->n_codes; code++) {
        if (value == code->value || (isnan(code->value) && strcmp(text, code->text) == 0)) {
            cell->code = code;
            return;
        }
    }
    bool is_gap = is_amount ? parser->schema.fields[column].is_never_negative && is_nines(value)
                            : parser->form != FORM_ARFF && cell_is_blank_number(text);
    if (!is_gap)
        cell->kind = is_amount ? CELL_AMOUNT : CELL_WORD;
}

bool parser_in_unit(Run *run, const TableParser *parser, size_t row, size_t column, const NumberCell *cell,
                    double *value) {
    const char *unit = parser->schema.fields[column].affix, *affix = cell->amount.affix;
    *value = amount_in_unit(&cell->amount, unit);
    return isfinite(*value) ||
           parser_reject(run, parser, row,
                         "column %s has %g with %s%s, where the model has %s%s; convert it, or give --numeric to take "
                         "the numbers as they stand",
                         column_title(parser, column).text, cell->amount.value, *affix ? "the unit " : "no unit", affix,
                         unit && *unit ? "the unit " : "none", unit ? unit : "");
}

bool parser_spell_numbers(Run *run, TableParser *parser, size_t column) {
    enum { LONGEST_TEXT = 32 };
    size_t place = parser->columns[column].given.place;
    if (!numbers_at(parser, place) || parser->declared.list[place].own.starts)
        return true;
    FrameColumn *own = &parser->declared.list[place].own;
    char *texts = arena_buffer(&parser->arena, parser->n_rows, LONGEST_TEXT);
    size_t *starts = arena_buffer(&parser->arena, parser->n_rows, sizeof *starts), n_bytes = 0;
    if (!run_granted(run, &parser->arena))
        return false;
    for (size_t row = 0; row < parser->n_rows; row++) {
        char *text = texts + (starts[row] = n_bytes);
        double value = own->numbers[row] + 0.0;
        *text = '\0';
        for (int digits = 15; !isnan(value) && digits <= 17; digits++) {
            snprintf(text, LONGEST_TEXT, "%.*g", digits, value);
            if (strtod(text, NULL) == value)
                break;
        }
        n_bytes += strlen(text) + 1;
    }
    *own = (FrameColumn){own->numbers, texts, starts, n_bytes};
    return true;
}

bool parser_declares(const TableParser *parser, size_t column, AttributeType type) {
    size_t place = parser->columns[column].given.place;
    return place < parser->declared.count && parser->declared.list[place].type == type;
}

static bool is_missing(const TableParser *parser, size_t column, const char *text) {
    const TableColumn *known = &parser->columns[column];
    for (size_t i = 0; i < known->n_codes; i++)
        if (cells_agree(text, known->codes[i].text, parser->mark))
            return true;
    if (parser->form == FORM_ARFF)
        return !*text;
    return cell_is_blank(text) && !(*text == 'N' && known->keeps_na);
}

/* The command writes an apostrophe before text that a spreadsheet would run as a formula. */
static const char *unguarded(const Field *earlier, const char *text) {
    return text[0] == '\'' && text[1] && strchr("=+-@", text[1]) && !(earlier && field_category(earlier, text))
               ? text + 1
               : text;
}

const char *parser_value(const TableParser *parser, size_t row, size_t column) {
    const char *text = parser_cell(parser, row, parser->columns[column].given.place);
    return is_missing(parser, column, text) ? NULL : unguarded(parser->columns[column].earlier, text);
}

const char *parser_training_value(const TableParser *parser, size_t row, size_t column) {
    return parser->rows[row].is_trained_on ? parser_value(parser, row, column) : NULL;
}

Spelling column_title(const TableParser *parser, size_t column) {
    Spelling title;
    const char *name = parser->schema.fields[column].name;
    snprintf(title.text, sizeof title.text, *name ? "%zu (%.60s)" : "%zu", parser->columns[column].given.place + 1,
             name);
    return title;
}

bool parser_reject(Run *run, const TableParser *parser, size_t row, const char *format, ...) {
    char cause[360];
    FORMAT_ARGUMENTS(cause, format);
    return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line %zu: %s", parser->file, parser->rows[row].line, cause);
}

bool parser_row_fits(const TableParser *parser, size_t row, size_t width) {
    size_t count = parser->rows[row].count;
    while (count > width && !*parser_cell(parser, row, count - 1))
        count--;
    return count == width;
}

static void keep_attribute(Arena *arena, size_t n_rows, Attribute *attribute) {
    Field *listed = &attribute->listed;
    FrameColumn *own = &attribute->own;
    attribute->omitted = attribute->omitted ? arena_text(arena, attribute->omitted) : NULL;
    listed->categories = categories_copy(arena, listed->categories, listed->n_categories);
    own->numbers = own->numbers ? arena_copy(arena, own->numbers, n_rows, sizeof(double)) : NULL;
    own->texts = own->starts ? arena_copy(arena, own->texts, own->n_bytes, 1) : NULL;
    own->starts = own->starts ? arena_copy(arena, own->starts, n_rows, sizeof(size_t)) : NULL;
}

const TableParser *parser_keep(Arena *arena, const TableParser *parser) {
    TableParser kept = *parser;
    const Schema *schema = schema_copy(arena, &parser->schema);
    kept.file = arena_text(arena, parser->file);
    kept.text = arena_copy(arena, parser->text, parser->n_bytes, 1);
    kept.cells = arena_copy(arena, parser->cells, parser->n_cells, sizeof(TableCell));
    kept.rows = arena_copy(arena, parser->rows, parser->n_rows, sizeof(TableRow));
    kept.columns = arena_copy(arena, parser->columns, parser->schema.count, sizeof(TableColumn));
    kept.declared.list = arena_copy(arena, parser->declared.list, parser->declared.count, sizeof(Attribute));
    for (size_t i = 0; !arena->failed && i < kept.declared.count; i++)
        keep_attribute(arena, parser->n_rows, &kept.declared.list[i]);
    if (!schema || arena->failed)
        return NULL;
    kept.schema = *schema;
    kept.headings = NULL;
    kept.other_lines = NULL;
    for (size_t c = 0; c < schema->count; c++)
        kept.columns[c].n_codes = 0;
    kept.names = kept.spellings = (Names){0};
    return arena_copy(arena, &kept, 1, sizeof kept);
}
