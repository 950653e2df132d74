/* Each column's features, and what stands in for its missing values. */
#include "table/columns/categories.h"
#include "table/columns/column_kind.h"
#include "table/columns/columns.h"
#include "table/columns/gap_features.h"
#include "table/columns/missing_codes.h"

#include <math.h>
#include <string.h>

static void copy_earlier(Field *field, const Field *earlier) {
    const char *name = field->name;
    *field = *earlier;
    field->name = name;
}

static const char *cell_of_group(const TableParser *parser, size_t column, const AffixGroup *group) {
    return parser_cell(parser, group->row, parser->columns[column].given.place);
}

/* The column has an earlier model's affix, or else its own. A model that saw none cannot say what 5% is. */
static bool settle_affix(Run *run, TableParser *parser, size_t column, const Survey *survey) {
    TableColumn *known = &parser->columns[column];
    const char *own = survey->affixes->first.affix, *theirs = known->earlier ? known->earlier->affix : NULL;
    bool follows = theirs && (*theirs || strcmp(own, "%") == 0);
    parser->schema.fields[column].affix = known->given.is_numeric && survey->n_affixes > 1 ? NULL
                                          : follows && !known->given.is_numeric            ? theirs
                                                                                : arena_text(&parser->arena, own);
    if (*own)
        known->examples[FOUND_AFFIXES] = cell_of_group(parser, column, survey->affixes);
    return survey->n_affixes < 2 || known->given.is_numeric ||
           parser_reject(
               run, parser, survey->affixes[1].row,
               "column %s mixes units, as in '%.40s' and '%.40s'; convert them, or give --numeric to take the "
               "numbers as they stand, or --categorical",
               column_title(parser, column).text, cell_of_group(parser, column, survey->affixes),
               cell_of_group(parser, column, &survey->affixes[1]));
}

static bool measure_numbers(Run *run, TableParser *parser, size_t column, const Survey *survey) {
    Field *field = &parser->schema.fields[column];
    const Field *earlier = field->score == SCORE_NONE ? parser->columns[column].earlier : NULL;
    if (!settle_affix(run, parser, column, survey))
        return false;
    double factor = field->affix ? affix_factor(survey->affixes->first.affix, field->affix) : 1;
    factor = isnan(factor) ? 1 : factor;
    field->mean = earlier && !isnan(earlier->mean) ? earlier->mean : factor * survey->mean;
    field->least = fmin(factor * survey->low.values[0], earlier ? earlier->least : (double)INFINITY);
    field->greatest = fmax(-factor * survey->high.values[0], earlier ? earlier->greatest : -(double)INFINITY);
    return run_granted(run, &parser->arena);
}

static bool learn_field(Run *run, TableParser *parser, size_t column, Survey *survey, bool is_only) {
    Field *field = &parser->schema.fields[column];
    TableColumn *known = &parser->columns[column];
    size_t n_rows = survey->numbers + survey->words + survey->gaps, n_filled = 0;
    known->n_values = n_rows - survey->gaps;
    if (!decide_kind(run, parser, column, survey, is_only))
        return false;
    field->is_never_negative &= field->role == ROLE_NUMBER;
    if (field->role == ROLE_NUMBER)
        measure_numbers(run, parser, column, survey);
    else if (field->role == ROLE_CATEGORY && list_categories(run, parser, column, &n_filled))
        survey->gaps = n_rows - n_filled;
    else if (field->role == ROLE_EMPTY && known->earlier)
        copy_earlier(field, known->earlier);
    else if (field->role == ROLE_EMPTY && known->n_values == 0)
        run_say(run, ACCGEN_EVENT_WARNING, "%s: column %s has no values, and is dropped", parser->file,
                column_title(parser, column).text);
    return run_ok(run) && (field_width(field) == 0 || list_gap_features(run, parser, column, survey, n_rows));
}

static bool has_label(const TableParser *parser, size_t row) {
    NumberCell cell = {CELL_AMOUNT};
    if (parser->label_is_number)
        parser_number(parser, row, parser->label_column, &cell);
    return parser->label_is_number ? cell.kind != CELL_GAP : parser_value(parser, row, parser->label_column) != NULL;
}

/* Returns how many are trained on. */
static size_t mark_training_rows(TableParser *parser) {
    size_t count = 0;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        TableRow *marked = &parser->rows[row];
        marked->is_taken = parser->needs_no_label || has_label(parser, row);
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

static bool is_surveyed(const TableParser *parser, size_t column) {
    Role role = parser->schema.fields[column].role;
    return role == ROLE_NUMBER || (role == ROLE_LABEL && parser->label_is_number);
}

static void survey_task(void *context, size_t column) {
    const Surveying *work = context;
    if (is_surveyed(work->parser, column) &&
        (!work->only_changed || work->parser->columns[column].examples[FOUND_CODES]))
        survey_column(work->parser, column, &work->surveys[column]);
}

static bool survey_columns(Run *run, TableParser *parser, Survey *surveys) {
    Surveying work = {parser, surveys};
    size_t n_rows = mark_training_rows(parser), count = parser->schema.count;
    if (!run_tasks(run, count, survey_task, &work))
        return false;
    for (size_t c = 0; c < count && run_ok(run); c++)
        if (is_surveyed(parser, c))
            find_missing_codes(run, parser, c, &surveys[c]);
    if (!run_ok(run) || !parser_index_codes(run, parser))
        return false;
    work.only_changed = mark_training_rows(parser) == n_rows;
    return run_tasks(run, count, survey_task, &work);
}

static bool learn_fields(Run *run, Arena *arena, TableParser *parser) {
    Schema *schema = &parser->schema;
    Survey *surveys = arena_array(arena, schema->count, sizeof *surveys);
    if (!run_granted(run, arena) || !survey_columns(run, parser, surveys))
        return false;
    size_t n_left = 0, label = parser->label_column;
    for (size_t c = 0; c < schema->count; c++)
        n_left += schema->fields[c].role == ROLE_NUMBER;
    for (size_t c = 0; c < schema->count && run_continues(run); c++)
        if (schema->fields[c].role == ROLE_NUMBER && learn_field(run, parser, c, &surveys[c], n_left == 1))
            n_left -= field_width(&schema->fields[c]) == 0;
    if (run_ok(run) && label != NO_COLUMN && parser->label_is_number)
        return settle_affix(run, parser, label, &surveys[label]) && run_granted(run, &parser->arena);
    return run_ok(run) && settle_labels(run, parser);
}

/* The model has decided. */
static bool follow_earlier(Run *run, TableParser *parser) {
    for (size_t c = 0; c < parser->schema.count && run_ok(run); c++) {
        Field *field = &parser->schema.fields[c];
        TableColumn *known = &parser->columns[c];
        const Field *earlier = known->earlier;
        if (earlier && (field->role == ROLE_NUMBER || (field->role == ROLE_LABEL && earlier->role == ROLE_LABEL)))
            copy_earlier(field, earlier);
        else if (field->role == ROLE_NUMBER && parser->n_layouts > 0)
            field->role = ROLE_IGNORED;
        else if (field->role == ROLE_NUMBER)
            field->mean = NAN;
        field->is_never_negative &= !known->given.is_numeric;
        field->affix = known->given.is_numeric ? NULL : field->affix;
        if (field->role == ROLE_CATEGORY) {
            known->keeps_na = field_category(field, "NA") != NULL;
            parser_spell_numbers(run, parser, c);
        }
    }
    return run_ok(run);
}

static bool has_labelled_row(const TableParser *parser) {
    size_t row = parser->first_row;
    while (row < parser->n_rows && !has_label(parser, row))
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
        follow_earlier(run, parser);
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
