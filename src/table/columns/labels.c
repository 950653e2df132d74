/* The label column: what its cells settle, and the way from a cell to a label. */
#include "data/classes.h"
#include "table/cells/cells.h"
#include "table/columns/columns.h"
#include "table/columns/letter_case.h"
#include "table/columns/survey.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* NULL if no rule has it. */
static const Rule *rule_for(const TableParser *parser, const char *text) {
    const Schema *schema = &parser->schema;
    bool ignores_case = schema->fields[parser->label_column].ignores_case;
    for (const Rule *rule = schema->rules; rule < schema->rules + schema->n_rules; rule++)
        if (rule->becomes &&
            (cells_agree(text, rule->text, parser->mark) || (ignores_case && strcasecmp(text, rule->text) == 0)))
            return rule;
    return NULL;
}

/* Beside a one-class model's normal label, any other is an outlier's. */
static const char *relabelled(const TableParser *parser, const char *text) {
    const Rule *rule = rule_for(parser, text);
    for (size_t i = 0; !rule && parser->is_one_class && i < parser->schema.n_rules; i++) {
        const Rule *normal = &parser->schema.rules[i];
        if (normal->becomes && strcmp(normal->becomes, "1") == 0 &&
            (cell_is_any_number(normal->text) || strcmp(text, "1") != 0))
            return "-1";
    }
    return rule ? rule->becomes : text;
}

/* ---- What the training labels settle ---- */

/* Classes that have numbers count from 0 or 1, or are few, or at least have some rows each. */
static bool check_classes(Run *run, const TableParser *parser, const Category *texts, size_t count) {
    enum { FEW_CLASSES = 20, MANY_CLASSES = 50 };
    size_t single = 0, numbers = 0;
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double value;
        if (cell_signed_number(texts[i].text, parser->mark, &value) && !rule_for(parser, texts[i].text)) {
            numbers++;
            single += texts[i].share == 1;
            least = fmin(least, value);
            greatest = fmax(greatest, value);
        }
    }
    bool are_counted = (least == 0 || least == 1) && greatest <= (double)numbers;
    bool are_amounts = numbers > FEW_CLASSES && !are_counted && (numbers > MANY_CLASSES || 10 * single >= numbers);
    return !are_amounts || !parser->checks_classes || parser->columns[parser->label_column].given.is_categorical ||
           parser->columns[parser->label_column].given.holds_text ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "%s: the label, column %s, has %zu numbers from %g to %g, like amounts; give -s 3 for a "
                    "regression, or -s 0 if they are classes",
                    parser->file, column_title(parser, parser->label_column).text, numbers, least, greatest);
}

static bool has_letters(const char *text) {
    while (*text && !isalpha((unsigned char)*text))
        text++;
    return *text != '\0';
}

/* A rule holds each label's spelling, so that later tables and models can match it in any case. */
static bool settle_spellings(Run *run, TableParser *parser, Category *texts, size_t count) {
    count = merge_by_case(parser, parser->label_column, texts, count);
    const Category *commonest = texts;
    for (size_t i = 0; i < count; i++)
        commonest = texts[i].share > commonest->share ? &texts[i] : commonest;
    if (parser->is_one_class)
        return count == 0 || strcmp(relabelled(parser, commonest->text), "1") == 0 ||
               parser_add_rule(run, parser, 0, commonest->text, strlen(commonest->text), "1");
    for (size_t i = 0; parser->schema.fields[parser->label_column].ignores_case && count <= MAX_CLASSES && i < count;
         i++)
        if (has_letters(texts[i].text) && !cell_is_any_number(texts[i].text) && !rule_for(parser, texts[i].text) &&
            !parser_add_rule(run, parser, 0, texts[i].text, strlen(texts[i].text), texts[i].text))
            return false;
    return true;
}

bool settle_labels(Run *run, TableParser *parser) {
    if (parser->label_column == NO_COLUMN || parser->label_is_number)
        return true;
    Arena arena = {0};
    size_t count;
    Category *texts = survey_texts(&arena, parser, parser->label_column, &count);
    bool ok = run_granted(run, &arena) && check_classes(run, parser, texts, count) &&
              settle_spellings(run, parser, texts, count);
    arena_free(&arena);
    return ok;
}

/* ---- One row's label ---- */

/* An ARFF header's list has distinct classes, even 1 and 1.0. */
static bool is_second_spelling(const TableParser *parser, const char *text) {
    size_t place = parser->columns[parser->label_column].given.place;
    const Field *listed = parser->form == FORM_ARFF ? &parser->declared.list[place].listed : NULL;
    bool may_be = listed && text[strspn(text, "0123456789")] != '\0' && cell_is_any_number(text);
    for (size_t i = 0; may_be && i < listed->n_categories; i++)
        if (strcmp(listed->categories[i].text, text) != 0 &&
            cells_agree(listed->categories[i].text, text, parser->mark))
            return label_of_text(text) != label_of_spelling(text) &&
                   strcmp(spell(&(Names){0}, label_of_text(text)).text, text) != 0;
    return false;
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
    if (*first->text && strcmp(first->text, cell) != 0 && !text_is_truth(cell, &(double){0}) &&
        !text_is_truth(first->text, &(double){0})) {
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
        if (cells_look_alike(parser->names.items[i].text, name) && strcasecmp(parser->names.items[i].text, name) != 0)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: line %zu: the labels '%.60s' and '%.60s' differ only in spelling, and stay distinct; "
                    "--relabel merges them",
                    parser->file, parser->rows[row].line, parser->names.items[i].text, name);
    return (names_add(&parser->names, &parser->arena, label, name) &&
            names_add(&parser->spellings, &parser->arena, label, cell)) ||
           run_out_of_memory(run);
}

static bool read_value(Run *run, const TableParser *parser, size_t row, double *value) {
    size_t column = parser->label_column;
    NumberCell cell;
    parser_number(parser, row, column, &cell);
    if (cell.kind != CELL_WORD)
        return cell.kind == CELL_GAP || parser_in_unit(run, parser, row, column, &cell, value);
    return parser_reject(run, parser, row, "column %s: '%.40s' is not a number, which a regression needs",
                         column_title(parser, column).text,
                         parser_cell(parser, row, parser->columns[column].given.place));
}

bool read_label(Run *run, TableParser *parser, size_t row, double *label) {
    *label = NAN;
    if (parser->label_column != NO_COLUMN && parser->label_is_number)
        return read_value(run, parser, row, label);
    const char *cell = parser->label_column == NO_COLUMN ? NULL : parser_value(parser, row, parser->label_column);
    if (!cell)
        return true;
    char digits[32];
    cell = relabelled(parser, cell);
    bool keeps_spelling = is_second_spelling(parser, cell);
    const char *name = keeps_spelling ? cell : name_of_cell(parser, cell, digits, sizeof digits);
    int32_t code = keeps_spelling ? label_of_spelling(name) : label_of_text(name);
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
