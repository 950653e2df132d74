#include "table/rows/read_again.h"

#include "table/columns/columns.h"
#include "table/rows/convert.h"

#include <string.h>

/* The parser as it was before it followed any layout. With `needs_help` it keeps what they said of codes for missing
 * values, and of numbers that are categories. */
static void forget_layouts(const TableParser *kept, bool needs_help, TableParser *parser) {
    Schema *schema = &parser->schema;
    schema->n_rules = 0;
    for (size_t i = 0; i < kept->schema.n_rules; i++)
        if (i < kept->n_own_rules || (needs_help && !kept->schema.rules[i].becomes))
            schema->rules[schema->n_rules++] = kept->schema.rules[i];
    for (size_t c = 0; c < schema->count; c++) {
        const Field *field = &kept->schema.fields[c];
        const TableColumn *column = &kept->columns[c];
        schema->fields[c] = (Field){kept->has_header ? field->name : "",
                                    column->given.is_left_out ? ROLE_IGNORED : ROLE_NUMBER, .score = field->score};
        parser->columns[c] = (TableColumn){column->given};
        parser->columns[c].given.is_categorical |= needs_help && field->role == ROLE_CATEGORY;
    }
}

static bool is_too_rare(const Dataset *data, size_t column, size_t least) {
    const Field *field = &data->cells->schema.fields[column];
    size_t n_values = data->cells->columns[column].n_values;
    return field->role == ROLE_NUMBER && field->score == SCORE_NONE && n_values > 0 && n_values < least &&
           least <= data->count;
}

/* A model needs one column, however rare. */
static bool withholds_values(const Dataset *data, size_t least) {
    size_t n_rare = 0;
    for (size_t c = 0; c < data->cells->schema.count; c++)
        n_rare += is_too_rare(data, c, least);
    return n_rare > 0 && n_rare < data->cells->schema.n_features;
}

bool reading_differs(const Dataset *data, const Reading *reading) {
    for (size_t r = 0; data->weights && r < data->count; r++)
        if (data->weights[r] == 0)
            return true;
    return reading->n_layouts != data->cells->n_layouts || withholds_values(data, reading->least_values);
}

static void leave_out(const Dataset *data, const Reading *reading, TableParser *parser) {
    for (size_t row = parser->first_row, r = 0; data->weights && row < parser->n_rows && r < data->count; row++)
        if (parser->rows[row].is_taken)
            parser->rows[row].weight = data->weights[r++];
    bool withholds = withholds_values(data, reading->least_values);
    for (size_t c = 0; withholds && c < parser->schema.count; c++)
        parser->columns[c].is_withheld = is_too_rare(data, c, reading->least_values);
}

static Dataset *read_kept(Run *run, const Dataset *first, const Reading *reading, bool needs_help) {
    const TableParser *kept = first->cells;
    TableParser parser = *kept;
    parser.arena = (Arena){0};
    parser.layouts = reading->layouts;
    parser.n_layouts = reading->n_layouts;
    parser.rows = arena_copy(&parser.arena, kept->rows, kept->n_rows, sizeof(TableRow));
    parser.declared.list = arena_copy(&parser.arena, kept->declared.list, kept->declared.count, sizeof(Attribute));
    parser.layouts_may_differ = true;
    parser.keeps_cells = false;
    parser.rule_room = kept->schema.n_rules;
    parser.schema.rules = arena_buffer(&parser.arena, parser.rule_room, sizeof(Rule));
    parser.schema.fields = arena_buffer(&parser.arena, kept->schema.count + 1, sizeof(Field));
    parser.columns = arena_buffer(&parser.arena, kept->schema.count + 1, sizeof(TableColumn));
    if (run_granted(run, &parser.arena)) {
        forget_layouts(kept, needs_help, &parser);
        leave_out(first, reading, &parser);
    }
    bool ok = run_ok(run) && settle_roles_again(run, &parser) && settle_features(run, &parser);
    Dataset *data = ok ? convert_rows(run, &parser) : NULL;
    arena_free(&parser.arena);
    return data;
}

bool read_again(Run *run, Arena *arena, const Reading *reading, Dataset *data) {
    Run trial;
    Dataset *again =
        run_begin(&trial, &(RunSettings){run->settings.threads}, NULL) ? read_kept(&trial, data, reading, false) : NULL;
    if (run_end(&trial) == ACCGEN_ERR_MEMORY)
        return run_out_of_memory(run);
    run_mute(run);
    again = again ? again : read_kept(run, data, reading, true);
    run_unmute(run);
    if (!again)
        return false;
    Dataset first = *data;
    *data = *again;
    arena_adopt(arena, &data->arena);
    data->weights = first.weights;
    data->privileged = first.privileged;
    data->has_no_classes = first.has_no_classes;
    bool keeps_labels = first.cells->labels_were_replaced;
    data->labels = keeps_labels ? first.labels : data->labels;
    data->names = first.has_no_classes ? (Names){0} : keeps_labels ? first.names : data->names;
    data->class_order = first.class_order;
    if (data->count == first.count) { /* the caller may have set them */
        memcpy(data->keys, first.keys, sizeof first.keys);
        data->splits = first.splits;
        data->n_splits = first.n_splits;
    }
    return data->count == first.count || !(first.weights || first.privileged || keeps_labels) ||
           reject_changed_rows(run, data);
}

bool reject_changed_rows(Run *run, const Dataset *data) {
    return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "%s: a source that is skipped takes one of the labels for a missing value; give its code with "
                    "--missing, or leave that source out",
                    data->file);
}
