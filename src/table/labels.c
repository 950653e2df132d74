/* From a cell to a label, with warnings of spellings that merge or that stay apart. */
#include "data/classes.h"
#include "table/cells.h"
#include "table/table_parser.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *relabelled(const TableParser *parser, const char *text) {
    for (size_t i = 0; i < parser->schema.n_rules; i++)
        if (parser->schema.rules[i].becomes && cells_agree(text, parser->schema.rules[i].text, parser->mark))
            return parser->schema.rules[i].becomes;
    return text;
}

/* 1.0 and 1,0 have the name 1, but 007 stays as it is. So does a number that a double cannot hold. */
static const char *name_of_cell(const TableParser *parser, const char *text, char *digits, size_t size) {
    double number, plain;
    if (!cell_number(text, parser->mark, &number) || fabs(number) >= 1e15 ||
        (text_is_number(text, &plain) && !(strchr(text, '.') && number == floor(number))))
        return text;
    snprintf(digits, size, "%.15g", number);
    return digits;
}

static void check_spelling(Run *run, TableParser *parser, size_t row, int32_t label, const char *cell) {
    Name *first = parser->spellings.items;
    while (first->label != label)
        first++;
    if (*first->text && strcmp(first->text, cell) != 0) {
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: line %zu: the labels '%.60s' and '%.60s' are one number, and so one class", parser->file,
                parser->rows[row].line, first->text, cell);
        first->text = "";
    }
}

static bool learn_name(Run *run, TableParser *parser, size_t row, int32_t label, const char *name, const char *cell) {
    if (parser->names.count == MAX_CLASSES)
        return parser_reject(run, parser, row, "more than %d classes in column %s; is it the label?", MAX_CLASSES,
                             column_title(parser, parser->label_column).text);
    if (strlen(name) > MAX_NAME_BYTES)
        return parser_reject(run, parser, row, "the label is longer than %d bytes", MAX_NAME_BYTES);
    for (size_t i = 0; i < parser->names.count; i++)
        if (cells_look_alike(parser->names.items[i].text, name))
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: line %zu: the labels '%.60s' and '%.60s' differ only in case or spelling, and stay distinct; "
                    "--relabel merges them",
                    parser->file, parser->rows[row].line, parser->names.items[i].text, name);
    return (names_add(&parser->names, &parser->arena, label, name) &&
            names_add(&parser->spellings, &parser->arena, label, cell)) ||
           run_out_of_memory(run);
}

bool read_label(Run *run, TableParser *parser, size_t row, double *label) {
    const char *cell = parser->label_column == NO_COLUMN ? NULL : parser_value(parser, row, parser->label_column);
    *label = NAN;
    if (!cell)
        return true;
    if (parser->label_is_number)
        return cell_is_blank_number(cell) || cell_number(cell, parser->mark, label) ||
               parser_reject(run, parser, row, "column %s: '%.40s' is not a number, which a regression needs",
                             column_title(parser, parser->label_column).text, cell);
    char digits[32];
    cell = relabelled(parser, cell);
    const char *name = name_of_cell(parser, cell, digits, sizeof digits);
    int32_t code = label_of_text(name);
    const char *known = names_find(&parser->names, code);
    *label = code;
    if (!known)
        return learn_name(run, parser, row, code, name, cell);
    if (!spellings_agree(known, name, code))
        return parser_reject(run, parser, row, "the label '%.60s' cannot be told from '%.60s'; rename one (--relabel)",
                             name, known);
    check_spelling(run, parser, row, code, cell);
    return true;
}
