/* Each column's features, and what stands in for its missing values. */
#include "table/cells/cells.h"
#include "table/columns/column_kind.h"
#include "table/columns/columns.h"
#include "table/columns/letter_case.h"
#include "table/columns/missing_codes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMPARED = 300 };
/* A gap gets each category's share. Among more categories than this, it gets only the shares above one in as many. */
enum { MOST_FILLED_IN = 64 };

static void check_spellings(Run *run, const TableParser *parser, size_t column, const Category *all, size_t count) {
    for (size_t i = 0; i < count && count <= MOST_COMPARED && parser->schema.fields[column].ignores_case; i++)
        for (size_t j = 0; j < i; j++)
            if (cells_look_alike(all[j].text, all[i].text))
                run_say(run, ACCGEN_EVENT_WARNING,
                        "%s: column %s: '%.60s' and '%.60s' differ only in spelling, and stay distinct", parser->file,
                        column_title(parser, column).text, all[j].text, all[i].text);
}

/* A gap gets the earlier model's shares, and so needs that one's categories too. NULL if memory fails. */
static Category *add_filling_categories(Arena *arena, const Field *earlier, const Category *own, size_t *count) {
    const Field seen = {.categories = (Category *)own, .n_categories = *count};
    Category *all = arena_buffer(arena, *count + earlier->n_categories, sizeof *all);
    if (!all)
        return NULL;
    memcpy(all, own, *count * sizeof *all);
    for (size_t i = 0; i < earlier->n_categories; i++)
        if (earlier->categories[i].share != 0 && !field_category(&seen, earlier->categories[i].text))
            all[(*count)++] = earlier->categories[i];
    qsort(all, *count, sizeof *all, compare_categories);
    return all;
}

static bool list_categories(Run *run, TableParser *parser, Arena *scratch, size_t column) {
    Field *field = &parser->schema.fields[column];
    size_t count;
    Category *all = survey_texts(scratch, parser, column, &count);
    if (!all)
        return run_out_of_memory(run);
    if (count > MAX_CATEGORIES)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: column %s has more than %d categories; leave it out with --ignore",
                        parser->file, column_title(parser, column).text, MAX_CATEGORIES);
    count = merge_by_case(parser, column, all, count);
    check_spellings(run, parser, column, all, count);
    double filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += all[i].share;
    const Field *earlier = parser->columns[column].earlier;
    if (earlier && !(all = add_filling_categories(scratch, earlier, all, &count)))
        return run_out_of_memory(run);
    for (size_t i = 0; i < count; i++) {
        const Category *known = earlier ? field_category(earlier, all[i].text) : NULL;
        double share = known ? known->share : earlier ? 0 : all[i].share / filled;
        all[i] = (Category){arena_text(&parser->arena, all[i].text),
                            count <= MOST_FILLED_IN || share * MOST_FILLED_IN >= 1 ? share : 0};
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

static bool measure_numbers(Run *run, TableParser *parser, size_t column, const Survey *survey) {
    Field *field = &parser->schema.fields[column];
    const Field *earlier = field->score == SCORE_NONE ? parser->columns[column].earlier : NULL;
    field->mean = earlier ? earlier->mean : survey->mean;
    field->least = fmin(survey->low.values[0], earlier ? earlier->least : (double)INFINITY);
    field->greatest = fmax(-survey->high.values[0], earlier ? earlier->greatest : -(double)INFINITY);
    parser->columns[column].examples[FOUND_SIGNS] = survey->signed_cell ? survey->signed_cell : survey->mark;
    return !survey->other_signed_cell || parser->columns[column].given.is_numeric ||
           RUN_FAIL(run, ACCGEN_ERR_FORMAT,
                    "%s: column %s mixes units, as in '%.40s' and '%.40s'; convert them, or give --numeric to take the "
                    "numbers as they stand",
                    parser->file, column_title(parser, column).text, survey->signed_cell, survey->other_signed_cell);
}

static bool learn_field(Run *run, TableParser *parser, size_t column, const Survey *survey, bool is_only) {
    Field *field = &parser->schema.fields[column];
    parser->columns[column].n_values = survey->numbers + survey->words;
    if (!decide_kind(run, parser, column, survey, is_only))
        return false;
    field->is_never_negative &= field->role == ROLE_NUMBER;
    Arena scratch = {0};
    if (field->role == ROLE_NUMBER)
        measure_numbers(run, parser, column, survey);
    else if (field->role == ROLE_CATEGORY)
        list_categories(run, parser, &scratch, column);
    else if (field->role == ROLE_EMPTY && parser->columns[column].earlier)
        copy_earlier(field, parser->columns[column].earlier);
    else if (field->role == ROLE_EMPTY && parser->columns[column].n_values == 0)
        run_say(run, ACCGEN_EVENT_WARNING, "%s: column %s has no values, and is dropped", parser->file,
                column_title(parser, column).text);
    arena_free(&scratch);
    return run_ok(run);
}

/* Returns how many are trained on. */
static size_t mark_training_rows(TableParser *parser) {
    size_t count = 0;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        const char *label = parser->needs_no_label ? "0" : parser_value(parser, row, parser->label_column);
        TableRow *marked = &parser->rows[row];
        marked->is_taken = label && !(parser->label_is_number && cell_is_blank_number(label));
        marked->is_trained_on = marked->is_taken && marked->weight > 0;
        count += marked->is_trained_on;
    }
    return count;
}

typedef struct {
    const TableParser *parser;
    Survey *surveys;
    bool only_changed; /* by codes for gaps */
} Surveying;

static void survey_task(void *context, size_t column) {
    const Surveying *work = context;
    const TableParser *parser = work->parser;
    Role role = parser->schema.fields[column].role;
    if ((role == ROLE_NUMBER || (role == ROLE_LABEL && parser->label_is_number)) &&
        (!work->only_changed || parser->columns[column].examples[FOUND_CODES]))
        work->surveys[column] = survey_column(parser, column);
}

static bool learn_fields(Run *run, Arena *arena, TableParser *parser) {
    Schema *schema = &parser->schema;
    Surveying work = {parser, arena_array(arena, schema->count, sizeof(Survey))};
    size_t n_rows = mark_training_rows(parser), n_left = 0;
    if (!run_granted(run, arena) || !run_tasks(run, schema->count, survey_task, &work) ||
        !find_missing_codes(run, parser, work.surveys))
        return false;
    work.only_changed = mark_training_rows(parser) == n_rows;
    if (!run_tasks(run, schema->count, survey_task, &work))
        return false;
    for (size_t c = 0; c < schema->count; c++)
        n_left += schema->fields[c].role == ROLE_NUMBER;
    for (size_t c = 0; c < schema->count && run_continues(run); c++)
        if (schema->fields[c].role == ROLE_NUMBER && learn_field(run, parser, c, &work.surveys[c], n_left == 1))
            n_left -= field_width(&schema->fields[c]) == 0;
    return run_ok(run) && settle_labels(run, parser);
}

/* The model has decided. */
static void follow_earlier(TableParser *parser) {
    for (size_t c = 0; c < parser->schema.count; c++) {
        Field *field = &parser->schema.fields[c];
        const Field *earlier = parser->columns[c].earlier;
        if (earlier && (field->role == ROLE_NUMBER || (field->role == ROLE_LABEL && earlier->role == ROLE_LABEL)))
            copy_earlier(field, earlier);
        else if (field->role == ROLE_NUMBER && parser->n_layouts > 0)
            field->role = ROLE_IGNORED;
        else if (field->role == ROLE_NUMBER)
            field->mean = NAN;
        field->is_never_negative &= !parser->columns[c].given.is_numeric;
    }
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
    Arena arena = {0};
    if (parser->purpose == FOR_TRAINING)
        learn_fields(run, &arena, parser);
    else
        follow_earlier(parser);
    arena_free(&arena);
    if (!run_ok(run) || !schema_finish(schema, &parser->arena))
        return run_granted(run, &parser->arena) && run_ok(run);
    if (schema->n_features > MAX_TABLE_FEATURES || (schema->n_features == 0 && parser->n_layouts == 0))
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the columns give %zu features, and there must be 1 to %d",
                        parser->file, schema->n_features, MAX_TABLE_FEATURES);
    if (parser->purpose == FOR_PREDICTING && parser->n_layouts == 0 && schema->n_features != parser->n_model_features)
        run_say(run, ACCGEN_EVENT_WARNING, "%s gives %zu features, and the model seems to have %zu", parser->file,
                schema->n_features, parser->n_model_features);
    if (parser->purpose == FOR_TRAINING && (!parser->needs_no_label || parser->awaits_labels))
        say_findings(run, parser);
    return run_ok(run);
}
