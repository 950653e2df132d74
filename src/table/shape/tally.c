#include "table/shape/tally.h"

#include "table/cells/cells.h"

void tally_cell(Tally *tally, const char *text) {
    if (!cell_is_blank_number(text))
        ++*(cell_is_any_number(text) ? &tally->numbers : &tally->words);
}

Tally tally_row(const TableParser *parser, size_t row) {
    Tally tally = {0};
    for (size_t place = 0; place < parser->rows[row].count; place++)
        tally_cell(&tally, parser_cell(parser, row, place));
    return tally;
}

bool is_known_category(const TableParser *parser, size_t place, const char *text) {
    for (size_t i = 0; i < parser->n_layouts; i++) {
        const Schema *layout = parser->layouts[i];
        const Field *field =
            parser->headings && place < parser->width ? schema_find(layout, parser->headings[place]) : NULL;
        field = field || place >= layout->count ? field : &layout->fields[place];
        if (field && field_category(field, text))
            return true;
    }
    return false;
}

bool is_known_name(const TableParser *parser, const char *text) {
    for (size_t i = 0; i < parser->n_layouts; i++)
        if (schema_find(parser->layouts[i], text))
            return true;
    return false;
}

size_t count_filled(const TableParser *parser, size_t row) {
    Tally tally = tally_row(parser, row);
    return tally.words + tally.numbers;
}
