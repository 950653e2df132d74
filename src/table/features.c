/* Whether a column holds numbers or categories, and what stands in for its missing values. */
#include "table/cells.h"
#include "table/table_parser.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_CATEGORIES = 10, MOST_COMPARED = 300 };

static const char *training_value(const TableParser *parser, size_t row, size_t column) {
    return parser->rows[row].weight > 0 && parser_takes_row(parser, row) ? parser_value(parser, row, column) : NULL;
}

typedef struct {
    size_t numbers, words, with_digits;
    size_t counting; /* numbers that are 1 above all before them */
} Survey;

static Survey survey_column(const TableParser *parser, size_t column) {
    Field *field = &parser->schema.fields[column];
    Survey survey = {0};
    field->least = INFINITY;
    field->greatest = -INFINITY;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        const char *text = training_value(parser, row, column);
        double value;
        if (text && cell_number(text, parser->mark, &value)) {
            survey.numbers++;
            survey.counting += value == field->greatest + 1;
            field->mean += value / (double)survey.numbers - field->mean / (double)survey.numbers;
            field->least = fmin(field->least, value);
            field->greatest = fmax(field->greatest, value);
        } else if (text) {
            /* A number with the other decimal mark is a slip, and no category. */
            ++*(cell_is_any_number(text) ? &survey.numbers : &survey.words);
            survey.with_digits += !isalpha((unsigned char)*text) && strpbrk(text, "0123456789");
        }
    }
    return survey;
}

/* Such as the grades 1/2, 3, 4 and 5/6, whichever of them are commonest in these rows. */
static bool has_few_repeating_values(const TableParser *parser, size_t column) {
    const char *seen[FEW_CATEGORIES];
    size_t distinct = 0, filled = 0;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        const char *text = training_value(parser, row, column);
        size_t place = 0;
        while (text && place < distinct && strcmp(seen[place], text) != 0)
            place++;
        if (place == FEW_CATEGORIES)
            return false;
        if (text && place == distinct)
            seen[distinct++] = text;
        filled += text != NULL;
    }
    return filled >= 3 * distinct;
}

static void check_categories(Run *run, const TableParser *parser, size_t column, const Category *all, size_t count,
                             size_t filled) {
    if (count > FEW_CATEGORIES && 2 * count > filled)
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: column %s has %zu different texts in %zu rows, and each becomes a feature; --ignore leaves it out",
                parser->file, column_title(parser, column).text, count, filled);
    for (size_t i = 0; i < count && count <= MOST_COMPARED; i++)
        for (size_t j = 0; j < i; j++)
            if (cells_look_alike(all[j].text, all[i].text))
                run_say(run, ACCGEN_EVENT_WARNING,
                        "%s: column %s: '%.60s' and '%.60s' differ only in case or spelling, and stay distinct",
                        parser->file, column_title(parser, column).text, all[j].text, all[i].text);
}

static bool list_categories(Run *run, TableParser *parser, Arena *scratch, size_t column) {
    Field *field = &parser->schema.fields[column];
    Category *all = arena_buffer(scratch, parser->n_rows, sizeof *all);
    if (!run_granted(run, scratch))
        return false;
    size_t filled = 0, count = 0;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        all[filled] = (Category){training_value(parser, row, column), 0};
        filled += all[filled].text != NULL;
    }
    qsort(all, filled, sizeof *all, compare_categories);
    for (size_t i = 0; i < filled; i++) {
        if (count == 0 || strcmp(all[i].text, all[count - 1].text) != 0)
            all[count++] = (Category){all[i].text, 0};
        all[count - 1].share++;
    }
    if (count > MAX_CATEGORIES)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: column %s has more than %d categories; leave it out with --ignore",
                        parser->file, column_title(parser, column).text, MAX_CATEGORIES);
    check_categories(run, parser, column, all, count, filled);
    const Field *earlier = parser->columns[column].earlier;
    for (size_t i = 0; i < count; i++) {
        const Category *known = earlier ? field_category(earlier, all[i].text) : NULL;
        all[i] = (Category){arena_text(&parser->arena, all[i].text), known     ? known->share
                                                                     : earlier ? 0
                                                                               : all[i].share / (double)filled};
    }
    field->n_categories = count;
    field->categories = arena_copy(&parser->arena, all, count, sizeof *all);
    return run_granted(run, &parser->arena);
}

static void copy_earlier(Field *field, const Field *earlier) {
    const char *name = field->name;
    *field = *earlier;
    field->name = name;
}

static bool learn_field(Run *run, TableParser *parser, size_t column) {
    Field *field = &parser->schema.fields[column];
    bool is_categorical = parser->columns[column].is_categorical;
    const Field *earlier = parser->columns[column].earlier;
    if (is_categorical && earlier && earlier->role != ROLE_CATEGORY)
        earlier = parser->columns[column].earlier = NULL;
    is_categorical |= parser->columns[column].holds_text && !earlier;
    Survey survey = survey_column(parser, column);
    parser->columns[column].n_values = survey.numbers + survey.words;
    if (survey.words > 0 && (earlier ? earlier->role != ROLE_CATEGORY : survey.numbers > 0) &&
        field->score == SCORE_NONE && has_few_repeating_values(parser, column)) {
        is_categorical = true;
        earlier = parser->columns[column].earlier = NULL;
    }
    if (survey.numbers + survey.words == 0 && earlier) {
        copy_earlier(field, earlier);
    } else if (survey.numbers + survey.words == 0) {
        field->role = ROLE_EMPTY;
        run_say(run, ACCGEN_EVENT_WARNING, "%s: column %s has no values, and is dropped", parser->file,
                column_title(parser, column).text);
    } else if (is_categorical || (earlier ? earlier->role == ROLE_CATEGORY : survey.words >= survey.numbers)) {
        field->role = ROLE_CATEGORY;
        Arena scratch = {0};
        if (list_categories(run, parser, &scratch, column) && !earlier && !is_categorical &&
            2 * survey.with_digits > survey.words + survey.numbers)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: column %s is read as categories, since values like '%.40s' are not plain numbers",
                    parser->file, column_title(parser, column).text, field->categories[field->n_categories / 2].text);
        arena_free(&scratch);
    } else if (!earlier && survey.numbers > FEW_CATEGORIES && survey.counting + 1 == survey.numbers) {
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: column %s counts the rows, and is used as a feature; --ignore leaves it out", parser->file,
                column_title(parser, column).text);
    } else if (earlier && field->score == SCORE_NONE) {
        field->mean = earlier->mean;
        field->least = fmin(field->least, earlier->least);
        field->greatest = fmax(field->greatest, earlier->greatest);
    }
    return run_ok(run);
}

static void describe(Run *run, const TableParser *parser) {
    size_t counts[ROLE_EMPTY + 1] = {0};
    for (size_t c = 0; c < parser->schema.count; c++)
        counts[parser->schema.fields[c].role]++;
    bool has_label = parser->columns[parser->label_column].place != NO_COLUMN;
    run_say(run, ACCGEN_EVENT_NOTE, "%s: %s; %s%s; %zu columns of numbers, %zu of categories, %zu left out",
            parser->file, parser->has_header ? "with a header" : "no header",
            has_label ? "the label is column " : "no label column",
            has_label ? column_title(parser, parser->label_column).text : "", counts[ROLE_NUMBER],
            counts[ROLE_CATEGORY], counts[ROLE_IGNORED] + counts[ROLE_EMPTY]);
}

static bool has_labelled_row(const TableParser *parser) {
    size_t row = parser->first_row;
    while (row < parser->n_rows && !parser_value(parser, row, parser->label_column))
        row++;
    return row < parser->n_rows;
}

bool settle_features(Run *run, TableParser *parser) {
    Schema *schema = &parser->schema;
    if (!parser->needs_no_label && !has_labelled_row(parser))
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the label, column %s, is missing in every row", parser->file,
                        column_title(parser, parser->label_column).text);
    for (size_t c = 0; c < schema->count && run_continues(run); c++) {
        Field *field = &schema->fields[c];
        if (field->role != ROLE_NUMBER)
            continue;
        if (parser->purpose == FOR_TRAINING)
            learn_field(run, parser, c);
        else if (parser->columns[c].earlier)
            copy_earlier(field, parser->columns[c].earlier);
        else if (parser->n_layouts > 0)
            field->role = ROLE_IGNORED;
        else
            field->mean = NAN;
    }
    if (!run_ok(run) || !schema_finish(schema, &parser->arena))
        return run_granted(run, &parser->arena) && run_ok(run);
    if (schema->n_features > MAX_TABLE_FEATURES || (schema->n_features == 0 && parser->n_layouts == 0))
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the columns give %zu features, and there must be 1 to %d",
                        parser->file, schema->n_features, MAX_TABLE_FEATURES);
    if (parser->purpose == FOR_PREDICTING && parser->n_layouts == 0 && schema->n_features != parser->n_model_features)
        run_say(run, ACCGEN_EVENT_WARNING, "%s gives %zu features, and the model seems to have %zu", parser->file,
                schema->n_features, parser->n_model_features);
    if (parser->purpose == FOR_TRAINING && (!parser->needs_no_label || parser->awaits_labels))
        describe(run, parser);
    return run_ok(run);
}
