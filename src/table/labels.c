/* From a cell to a label, with warnings of spellings that merge or that stay apart. */
#include "data/classes.h"
#include "table/cells.h"
#include "table/table_parser.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *relabelled(const Sheet *sheet, const char *text) {
    for (size_t i = 0; i < sheet->schema.n_rules; i++)
        if (sheet->schema.rules[i].becomes && cells_agree(text, sheet->schema.rules[i].text, sheet->mark))
            return sheet->schema.rules[i].becomes;
    return text;
}

/* 1.0 and 1,0 have the name 1, but 007 stays as it is. So does a number that a double cannot hold. */
static const char *name_of_cell(const Sheet *sheet, const char *text, char *digits, size_t size) {
    double number, plain;
    if (!cell_number(text, sheet->mark, &number) || fabs(number) >= 1e15 ||
        (text_is_number(text, &plain) && !(strchr(text, '.') && number == floor(number))))
        return text;
    snprintf(digits, size, "%.15g", number);
    return digits;
}

static bool check_spelling(Run *run, Sheet *sheet, size_t row, int32_t label, const char *cell) {
    Name *first = sheet->spellings.items;
    while (first->label != label)
        first++;
    if (*first->text && strcmp(first->text, cell) != 0) {
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: line %zu: the labels '%.60s' and '%.60s' are one number, and so one class", sheet->file,
                sheet->rows[row].line, first->text, cell);
        first->text = "";
    }
    return true;
}

static bool learn_name(Run *run, Sheet *sheet, size_t row, int32_t label, const char *name, const char *cell) {
    if (sheet->names.count == MAX_CLASSES)
        return sheet_reject(run, sheet, row, "more than %d classes in column %s; is it the label?", MAX_CLASSES,
                            column_title(sheet, sheet->label_column).text);
    if (strlen(name) > MAX_NAME_BYTES)
        return sheet_reject(run, sheet, row, "the label is longer than %d bytes", MAX_NAME_BYTES);
    for (size_t i = 0; i < sheet->names.count; i++)
        if (cells_look_alike(sheet->names.items[i].text, name))
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: line %zu: the labels '%.60s' and '%.60s' differ only in case or spelling, and stay distinct; "
                    "--relabel merges them",
                    sheet->file, sheet->rows[row].line, sheet->names.items[i].text, name);
    return (names_add(&sheet->names, &sheet->arena, label, name) &&
            names_add(&sheet->spellings, &sheet->arena, label, cell)) ||
           run_out_of_memory(run);
}

bool read_label(Run *run, Sheet *sheet, size_t row, double *label) {
    const char *cell = sheet->label_column == NO_COLUMN ? NULL : sheet_value(sheet, row, sheet->label_column);
    *label = NAN;
    if (!cell)
        return true;
    char digits[32];
    cell = relabelled(sheet, cell);
    const char *name = name_of_cell(sheet, cell, digits, sizeof digits);
    int32_t code = label_of_text(name);
    const char *known = names_find(&sheet->names, code);
    *label = code;
    if (!known)
        return learn_name(run, sheet, row, code, name, cell);
    return spellings_agree(known, name, code)
               ? check_spelling(run, sheet, row, code, cell)
               : sheet_reject(run, sheet, row, "the label '%.60s' cannot be told from '%.60s'; rename one (--relabel)",
                              name, known);
}
