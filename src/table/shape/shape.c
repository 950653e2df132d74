#include "table/shape/shape.h"

#include "table/shape/decimal_mark.h"
#include "table/shape/header.h"
#include "table/shape/other_lines.h"
#include "table/shape/tally.h"

#include <stdio.h>
#include <string.h>

enum { MOST_COUNTED_ROWS = 1000 };

/* The number of cells that rows with most cells in all share; on a tie, that of the later row. Rows that may be
 * comments count only if all may. */
static size_t usual_width(const TableParser *parser) {
    size_t counts[MOST_COUNTED_ROWS], n_counts = 0, width = 0, most = 0;
    for (size_t pass = 0; pass < 2 && n_counts == 0; pass++)
        for (size_t row = 0; row < parser->n_rows && n_counts < MOST_COUNTED_ROWS; row++)
            if (pass == 1 || !starts_with_hash(parser, row))
                counts[n_counts++] = parser->rows[row].count;
    for (size_t i = 0; i < n_counts; i++) {
        size_t cells = 0;
        for (size_t j = 0; j < n_counts; j++)
            cells += counts[j] == counts[i] && j != i ? counts[j] : 0;
        if (cells >= most) {
            most = cells;
            width = counts[i];
        }
    }
    return width;
}

/* Where most rows leave out their last cells, a longer row of words at the top has the width. Some row must need it. */
static size_t width_of_header(const TableParser *parser, size_t usual) {
    size_t top = 0;
    while (top < parser->n_rows && (parser->rows[top].count < usual || starts_with_hash(parser, top)))
        top++;
    size_t width = top < parser->n_rows ? parser->rows[top].count : usual;
    if (width == usual || tally_row(parser, top).numbers > 0 || !*parser_cell(parser, top, width - 1))
        return usual;
    for (size_t row = top + 1; row < parser->n_rows; row++)
        if (parser->rows[row].count <= width && *parser_cell(parser, row, usual))
            return width;
    return usual;
}

/* A row that starts with '#' is a comment unless it has the table's cells. */
static void drop_comments(TableParser *parser) {
    size_t kept = 0;
    for (size_t row = 0; row < parser->n_rows; row++)
        if (!starts_with_hash(parser, row) || parser_row_fits(parser, row, parser->width))
            parser->rows[kept++] = parser->rows[row];
    parser->n_rows = kept;
}

static bool is_unused(const TableParser *parser, size_t place) {
    for (size_t row = parser->first_row; row < parser->n_rows; row++)
        if (*parser_cell(parser, row, place))
            return false;
    return true;
}

/* NumPy writes "# " before a header, and so a model may know the first name without it. */
static const char *heading_at(const TableParser *parser, size_t header, size_t place) {
    const char *text = parser_cell(parser, header, place), *bare = text + strspn(text, "# ");
    return place == 0 && !is_known_name(parser, text) && is_known_name(parser, bare) ? bare : text;
}

bool number_twins(Run *run, TableParser *parser) {
    Schema *schema = &parser->schema;
    size_t twin, *counts = arena_array(&parser->arena, schema->count, sizeof *counts);
    if (!parser_index_names(run, parser, &twin) || twin == NO_COLUMN)
        return run_ok(run);
    const char **names = arena_array(&parser->arena, schema->count, sizeof(const char *));
    for (size_t c = twin; names && c < schema->count; c++) {
        const Field *first = schema_find(schema, schema->fields[c].name);
        Spelling name;
        if (first && first != &schema->fields[c]) {
            snprintf(name.text, sizeof name.text, "%.900s.%zu", first->name, ++counts[first - schema->fields]);
            names[c] = arena_text(&parser->arena, name.text);
        }
    }
    for (size_t c = twin; names && c < schema->count; c++)
        schema->fields[c].name = names[c] ? names[c] : schema->fields[c].name;
    return run_granted(run, &parser->arena) && parser_index_names(run, parser, &twin) &&
           (twin == NO_COLUMN ||
            parser_reject(run, parser, parser->first_row, "two columns are named '%.60s'", schema->fields[twin].name));
}

/* As pandas names it. */
static const char *name_of_unnamed(TableParser *parser, size_t place) {
    char name[40];
    snprintf(name, sizeof name, "Unnamed: %zu", place);
    return arena_text(&parser->arena, name);
}

/* R writes no heading over its row names, so that header is one cell short. */
static bool name_fields(Run *run, TableParser *parser, bool has_header) {
    Schema *schema = &parser->schema;
    size_t header = parser->first_row, shift = has_header && parser->rows[header].count + 1 == parser->width;
    if (has_header && !shift &&
        (parser->rows[header].count < parser->width || *parser_cell(parser, header, parser->width)))
        return parser_reject(run, parser, header, "the header has %zu cells, and the rows have %zu",
                             parser->rows[header].count, parser->width);
    if (!parser_make_fields(run, parser))
        return false;
    for (size_t c = shift; has_header && c < parser->width; c++)
        schema->fields[c].name = arena_text(&parser->arena, heading_at(parser, header, c - shift));
    parser->headings = has_header && !shift ? arena_buffer(&parser->arena, parser->width, sizeof(const char *)) : NULL;
    for (size_t c = 0; parser->headings && c < parser->width; c++)
        parser->headings[c] = arena_text(&parser->arena, parser_cell(parser, header, c));
    for (size_t c = 1; has_header && !parser->arena.failed && c < parser->width; c++)
        schema->fields[c].name = *schema->fields[c].name ? schema->fields[c].name : name_of_unnamed(parser, c);
    if (!run_granted(run, &parser->arena) || !number_twins(run, parser))
        return false;
    parser->has_header = has_header;
    parser->first_row += has_header;
    return true;
}

bool settle_shape(Run *run, TableParser *parser, const Settings *settings) {
    if (!other_lines_open(run, parser, settings))
        return false;
    if (parser->n_rows == 0)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line 1: the file has no rows", parser->file);
    parser->width = width_of_header(parser, usual_width(parser));
    drop_comments(parser);
    if (!settings->skipped_lines)
        pass_preamble(parser, settings);
    pass_comments(parser, settings);
    /* A delimiter at the end of each line makes no column, unless a model expects one there. */
    size_t expected =
        parser->n_layouts > 0 && parser->layouts[0]->n_given <= parser->width ? parser->layouts[0]->n_given : 1;
    while (parser->width > expected && is_unused(parser, parser->width - 1))
        parser->width--;
    bool has_header = settings->header == HEADER_YES;
    if (settings->header == HEADER_AUTO && !find_header(run, parser, settings, &has_header))
        return false;
    if (!name_fields(run, parser, has_header))
        return false;
    if (parser->first_row == parser->n_rows)
        return parser_reject(run, parser, parser->n_rows - 1, "the file has no rows under its header");
    return pass_further_headings(run, parser) && settle_decimal_mark(run, parser, settings);
}
