/* Which column is the label, which are ignored, and what marks a missing value: as the settings say, or else as an
 * earlier model has it. */
#include "table/cells/cells.h"
#include "table/columns/columns.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Fewer rows than this may all have different labels. */
enum { FEW_ROWS = 20 };

/* A field that has no place in the file. */
static void insert_field(TableParser *parser, size_t at, const char *name) {
    Schema *schema = &parser->schema;
    memmove(schema->fields + at + 1, schema->fields + at, (schema->count - at) * sizeof(Field));
    memmove(parser->columns + at + 1, parser->columns + at, (schema->count - at) * sizeof(TableColumn));
    schema->fields[at] = (Field){.name = name};
    parser->columns[at] = (TableColumn){{NO_COLUMN}};
    schema->n_given = ++schema->count;
}

/* A file without names that is one column short has no label. */
static void leave_room_for_label(TableParser *parser, const Schema *layout) {
    const Schema *schema = &parser->schema;
    const Field *label = schema_label(layout);
    if (!(schema->has_names && layout->has_names) && label && schema->count + 1 == layout->n_given)
        insert_field(parser, smaller_size((size_t)(label - layout->fields), schema->count),
                     parser->awaits_labels && schema->has_names && !schema_find(schema, "label") ? "label" : "");
}

static bool has_label_na(const Schema *layout) {
    for (const Rule *rule = layout->rules; rule < layout->rules + layout->n_rules; rule++)
        if (rule->becomes && strcmp(rule->text, "NA") == 0)
            return true;
    return false;
}

static void follow_layout(Run *run, TableParser *parser, const Schema *layout) {
    Schema *schema = &parser->schema;
    for (size_t c = 0; c < schema->count; c++) {
        const Field *like = schema_counterpart(schema, c, layout);
        parser->columns[c].keeps_na |=
            like && (field_category(like, "NA") || (like->role == ROLE_LABEL && has_label_na(layout)));
        if (like && (!parser->columns[c].earlier || like->score != SCORE_NONE) &&
            (like->role != ROLE_EMPTY || parser->purpose != FOR_TRAINING))
            parser->columns[c].earlier = like;
    }
    for (size_t i = 0; i < layout->n_rules; i++) {
        const Rule *rule = &layout->rules[i];
        const Field *ours = rule->column ? schema_counterpart(layout, rule->column - 1, schema) : NULL;
        if (ours ? !parser->columns[ours - schema->fields].given.is_numeric : rule->column == 0)
            parser_add_rule(run, parser, ours ? (size_t)(ours - schema->fields) + 1 : 0, rule->text, strlen(rule->text),
                            rule->becomes);
    }
}

/* A file without names takes those of the first model that it fits. */
static bool borrow_names(Run *run, TableParser *parser) {
    Schema *schema = &parser->schema;
    if (parser->n_layouts == 0)
        return true;
    if (parser->purpose != FOR_TRAINING || parser->awaits_labels)
        leave_room_for_label(parser, parser->layouts[0]);
    if (schema->has_names && parser->purpose == FOR_TRAINING)
        return schema_finish(schema, &parser->arena) || run_out_of_memory(run);
    for (size_t g = 0; g < parser->n_layouts; g++) {
        const Schema *layout = parser->layouts[g];
        if (schema->has_names ? !layout->has_names && layout->n_given != schema->count
                              : layout->n_given != schema->count)
            continue;
        for (size_t c = 0; !schema->has_names && c < schema->count; c++)
            schema->fields[c].name = layout->fields[c].name;
        return schema_finish(schema, &parser->arena) || run_out_of_memory(run);
    }
    if (parser->layouts_may_differ) {
        parser->n_layouts = 0;
        return true;
    }
    return parser_reject(run, parser, parser->first_row,
                         "%zu columns, where the model has %zu; they can be matched by name only if both have a header",
                         parser->width, parser->layouts[0]->n_given);
}

/* By name, or else by number. NO_COLUMN if there is none. */
static size_t find_column(const TableParser *parser, const char *text, size_t length) {
    char name[MAX_NAME_BYTES + 1] = "";
    memcpy(name, text, smaller_size(length, MAX_NAME_BYTES));
    const Field *field = schema_find(&parser->schema, name);
    if (field)
        return (size_t)(field - parser->schema.fields);
    double number;
    for (size_t c = 0; text_is_number(name, &number) && c < parser->schema.count; c++)
        if (number > 0 && (double)(parser->columns[c].given.place + 1) == number)
            return c;
    return NO_COLUMN;
}

static bool need_column(Run *run, const TableParser *parser, const char *text, size_t length, size_t *column) {
    *column = find_column(parser, text, length);
    return *column != NO_COLUMN || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has no column '%.*s'; it has %zu%s",
                                            parser->file, (int)smaller_size(length, 60), text, parser->width,
                                            parser->schema.has_names ? "" : ", and no header");
}

static void ignore_column(TableParser *parser, size_t column) {
    parser->schema.fields[column].role = ROLE_IGNORED;
}

static void mark_categorical(TableParser *parser, size_t column) {
    parser->columns[column].given.is_categorical = true;
}

static void mark_numeric(TableParser *parser, size_t column) {
    parser->columns[column].given.is_numeric = true;
}

static bool take_columns(Run *run, TableParser *parser, const char *list,
                         void (*take)(TableParser *parser, size_t column)) {
    bool is_one_name = find_column(parser, list, strlen(list)) != NO_COLUMN;
    for (size_t length, column; *list; list += length + (list[length] == ',')) {
        length = is_one_name ? strlen(list) : strcspn(list, ",");
        if (!need_column(run, parser, list, length, &column))
            return false;
        take(parser, column);
    }
    return true;
}

static bool take_missing(Run *run, TableParser *parser, const char *text) {
    const char *equals = strrchr(text, '='), *value = equals ? equals + 1 : text;
    size_t column = 0;
    return (!equals || need_column(run, parser, text, (size_t)(equals - text), &column)) &&
           parser_add_rule(run, parser, equals ? column + 1 : 0, value, strlen(value), NULL);
}

static bool take_relabelling(Run *run, TableParser *parser, const char *text) {
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "relabel must be OLD,OLD...=NEW, not '%.60s'", text);
    for (size_t length; text < equals; text += length + 1) {
        length = smaller_size(strcspn(text, ","), (size_t)(equals - text));
        if (!parser_add_rule(run, parser, 0, text, length, equals + 1))
            return false;
    }
    return true;
}

/* A model's feature stays one. Test rows need no column that only folds use. */
static void take_keys(Run *run, TableParser *parser, const Settings *settings) {
    const char *names[N_KEYS] = {settings->group, settings->time, settings->by};
    for (size_t kind = 0; kind < N_KEYS; kind++) {
        size_t *column = &parser->key_columns[kind];
        *column = names[kind] ? find_column(parser, names[kind], strlen(names[kind])) : NO_COLUMN;
        if (names[kind] && parser->purpose != FOR_TESTING)
            need_column(run, parser, names[kind], strlen(names[kind]), column);
        if (*column != NO_COLUMN && parser->purpose == FOR_TRAINING && kind != KEY_BY)
            ignore_column(parser, *column);
    }
}

static bool take_settings(Run *run, TableParser *parser, const Settings *settings) {
    for (size_t i = 0; i < settings->ignored.count && run_ok(run); i++)
        take_columns(run, parser, settings->ignored.items[i], ignore_column);
    for (size_t i = 0; i < settings->categorical.count && run_ok(run); i++)
        take_columns(run, parser, settings->categorical.items[i], mark_categorical);
    for (size_t i = 0; i < settings->numeric.count && run_ok(run); i++)
        take_columns(run, parser, settings->numeric.items[i], mark_numeric);
    take_keys(run, parser, settings);
    if (settings->id && run_ok(run))
        need_column(run, parser, settings->id, strlen(settings->id), &parser->id_column);
    for (size_t i = 0; i < settings->missing.count && run_ok(run); i++)
        take_missing(run, parser, settings->missing.items[i]);
    for (size_t i = 0; i < settings->relabelled.count && run_ok(run); i++)
        take_relabelling(run, parser, settings->relabelled.items[i]);
    return run_ok(run) && (!settings->label ||
                           need_column(run, parser, settings->label, strlen(settings->label), &parser->label_column));
}

static bool is_mostly_distinct(const TableParser *parser, size_t column) {
    size_t end = smaller_size(parser->n_rows, parser->first_row + 5000), distinct = 0, filled = 0, fractions = 0;
    for (size_t row = parser->first_row; row < end; row++) {
        const char *text = parser_cell(parser, row, parser->columns[column].given.place);
        size_t earlier = parser->first_row;
        while (strcmp(parser_cell(parser, earlier, parser->columns[column].given.place), text) != 0)
            earlier++;
        double number;
        filled += !cell_is_blank(text);
        distinct += !cell_is_blank(text) && earlier == row;
        fractions += cell_signed_number(text, parser->mark, &number) && number != floor(number);
    }
    return 2 * distinct > filled && (filled >= FEW_ROWS || fractions > 1);
}

static bool holds_measurements(const TableParser *parser, size_t column) {
    size_t filled = 0, numbers = 0, fractions = 0;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        const char *text = parser_value(parser, row, column);
        double number;
        filled += text != NULL;
        if (text && cell_signed_number(text, parser->mark, &number)) {
            numbers++;
            fractions += number != floor(number);
        }
    }
    return fractions > 0 && 2 * numbers > filled;
}

static bool is_constant(const TableParser *parser, size_t column) {
    size_t place = parser->columns[column].given.place, row = parser->first_row;
    while (row < parser->n_rows &&
           strcmp(parser_cell(parser, row, place), parser_cell(parser, parser->first_row, place)) == 0)
        row++;
    return row == parser->n_rows && row >= parser->first_row + FEW_ROWS;
}

/* Why a guessed column should not be taken for the label, or NULL. */
static const char *doubt_of_label(const TableParser *parser, size_t column) {
    if (is_mostly_distinct(parser, column))
        return "most of its values differ";
    const char *name = parser->schema.fields[column].name;
    if (!is_label_heading(name) && parser->n_layouts == 0 && is_constant(parser, column))
        return "all its values are the same";
    bool names_classes = strcasecmp(name, "label") == 0 || strcasecmp(name, "class") == 0;
    return !names_classes && !parser->columns[column].given.is_categorical &&
                   !parser->columns[column].given.holds_text && holds_measurements(parser, column)
               ? "it holds fractions, like a measurement"
               : NULL;
}

/* Unlike class and y, these seldom name anything else. */
static bool is_plain_label_heading(const char *name) {
    return strcasecmp(name, "label") == 0 || strcasecmp(name, "target") == 0;
}

static bool is_free(const TableParser *parser, size_t column) {
    const Field *field = &parser->schema.fields[column], *earlier = parser->columns[column].earlier;
    if (parser->purpose == FOR_TRAINING && is_plain_label_heading(field->name))
        return !parser->columns[column].given.is_left_out;
    return field->role != ROLE_IGNORED && !(earlier && field_width(earlier) > 0);
}

/* A column named y may well be a coordinate, so the other names come first. */
static size_t guess_label(const TableParser *parser, bool takes_last) {
    size_t named = NO_COLUMN, last = NO_COLUMN;
    for (size_t c = 0; c < parser->schema.count; c++) {
        const char *name = parser->schema.fields[c].name;
        if (!is_free(parser, c))
            continue;
        if (is_label_heading(name) && (named == NO_COLUMN || strlen(parser->schema.fields[named].name) == 1))
            named = c;
        last = c;
    }
    if (named != NO_COLUMN && strlen(parser->schema.fields[named].name) == 1 && schema_find(&parser->schema, "x") &&
        takes_last)
        return last;
    return named != NO_COLUMN || !takes_last ? named : last;
}

static bool is_mostly_empty(const TableParser *parser, size_t column) {
    size_t empty = 0;
    for (size_t row = parser->first_row; row < parser->n_rows; row++)
        empty += !parser_value(parser, row, column);
    return 2 * empty > parser->n_rows - parser->first_row;
}

/* Where the label may be absent, the last column is one if a model has no use for it, or if it waits to be filled in
 * a file. A frame's labels come apart from it. */
static bool last_may_be_label(const TableParser *parser, size_t usable) {
    if (parser->n_layouts > 0 || (parser->purpose != FOR_PREDICTING && !parser->awaits_labels))
        return false;
    if (parser->purpose == FOR_PREDICTING || parser->n_model_features > 0)
        return usable > parser->n_model_features;
    return usable > 1 && parser->form != FORM_FRAME && is_mostly_empty(parser, guess_label(parser, true));
}

/* It is named as the first source's is. */
static bool append_label(Run *run, TableParser *parser) {
    Schema *schema = &parser->schema;
    if (schema->count > parser->width)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s lacks columns that the sources have", parser->file);
    const Field *theirs = parser->n_layouts > 0 ? schema_label(parser->layouts[0]) : NULL;
    const char *name = theirs && *theirs->name ? theirs->name : "label";
    parser->label_column = schema->count;
    insert_field(parser, schema->count, schema->has_names && !schema_find(schema, name) ? name : "");
    return schema_finish(schema, &parser->arena) || run_out_of_memory(run);
}

/* A column that is named label or target needs no source to say so. Otherwise the sources say, if they agree. */
static bool ask_sources_for_label(Run *run, TableParser *parser) {
    const Schema *schema = &parser->schema;
    size_t own = guess_label(parser, !parser->needs_no_label), said = NO_COLUMN, other = NO_COLUMN;
    for (size_t i = 0; i < parser->n_layouts; i++) {
        const Schema *layout = parser->layouts[i];
        const Field *theirs = schema_label(layout);
        const Field *ours = theirs && schema_covers_half(schema, layout)
                                ? schema_counterpart(layout, (size_t)(theirs - layout->fields), schema)
                                : NULL;
        size_t column = ours && ours->role != ROLE_IGNORED ? (size_t)(ours - schema->fields) : NO_COLUMN;
        if (column != NO_COLUMN && column != said)
            *(said == NO_COLUMN ? &said : &other) = column;
        if (column != NO_COLUMN && column == own)
            parser->label_column = own;
    }
    if (said == NO_COLUMN || parser->label_column != NO_COLUMN)
        return true;
    bool names_itself = own != NO_COLUMN && is_plain_label_heading(schema->fields[own].name);
    parser->label_column = names_itself ? own : said;
    if (names_itself)
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: the label is column %s, though a source predicts column %s; --label names another", parser->file,
                column_title(parser, own).text, column_title(parser, said).text);
    return names_itself || other == NO_COLUMN ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "%s: one source predicts column %s, and another column %s; name the label with --label",
                    parser->file, column_title(parser, smaller_size(said, other)).text,
                    column_title(parser, larger_size(said, other)).text);
}

static bool follow_layouts(Run *run, TableParser *parser) {
    for (size_t i = 0; i < parser->n_layouts && run_ok(run); i++)
        if (parser->purpose != FOR_TRAINING || schema_covers_half(&parser->schema, parser->layouts[i]))
            follow_layout(run, parser, parser->layouts[i]);
    for (size_t c = 0; c < parser->schema.count; c++) {
        const Field *earlier = parser->columns[c].earlier;
        Field *field = &parser->schema.fields[c];
        const ColumnFacts *given = &parser->columns[c].given;
        parser->columns[c].keeps_na |= given->keeps_na || given->is_categorical;
        field->score = earlier && earlier->score != SCORE_NONE ? earlier->score : field->score;
        if (parser->label_column == NO_COLUMN && earlier && earlier->role == ROLE_LABEL && field->role != ROLE_IGNORED)
            parser->label_column = c;
        else if (earlier && earlier->role == ROLE_IGNORED && parser->purpose == FOR_TRAINING &&
                 (given->is_numeric || given->is_categorical))
            parser->columns[c].earlier = NULL;
        else if (earlier ? earlier->role == ROLE_IGNORED || earlier->role == ROLE_LABEL : c == parser->id_column)
            field->role = ROLE_IGNORED;
        if (earlier && earlier->role == ROLE_IGNORED && field->role == ROLE_IGNORED && !given->is_left_out &&
            parser->first_row < parser->n_rows && parser->purpose == FOR_TRAINING &&
            parser_spell_numbers(run, parser, c))
            parser->columns[c].examples[FOUND_IGNORED] = parser_cell(parser, parser->first_row, given->place);
    }
    return run_ok(run) && parser_index_codes(run, parser);
}

static bool choose_label(Run *run, TableParser *parser) {
    size_t usable = 0;
    for (size_t c = 0; c < parser->schema.count; c++)
        usable += parser->schema.fields[c].role != ROLE_IGNORED;
    if (parser->label_column != NO_COLUMN)
        return true;
    bool is_needed = !parser->needs_no_label;
    parser->label_column = guess_label(parser, is_needed || last_may_be_label(parser, usable));
    if (parser->label_column == NO_COLUMN && parser->awaits_labels)
        return append_label(run, parser);
    if (parser->label_column == NO_COLUMN)
        return !is_needed ||
               RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has no label column; name one with --label", parser->file);
    const char *doubt = is_needed && !parser->label_is_number && parser_spell_numbers(run, parser, parser->label_column)
                            ? doubt_of_label(parser, parser->label_column)
                            : NULL;
    return !doubt ? run_ok(run)
                  : RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                             "%s: column %s does not look like the label, as %s; name the label with --label, or give "
                             "-s 3 for a regression",
                             parser->file, column_title(parser, parser->label_column).text, doubt);
}

/* Classes, keys and ids are texts, even where a frame has numbers. */
static bool spell_texts(Run *run, TableParser *parser) {
    size_t columns[N_KEYS + 2] = {parser->id_column, parser->label_is_number ? NO_COLUMN : parser->label_column};
    memcpy(columns + 2, parser->key_columns, sizeof parser->key_columns);
    for (size_t i = 0; i < sizeof columns / sizeof *columns && run_ok(run); i++)
        if (columns[i] != NO_COLUMN)
            parser_spell_numbers(run, parser, columns[i]);
    return run_ok(run);
}

bool settle_roles(Run *run, TableParser *parser, const Settings *settings) {
    Schema *schema = &parser->schema;
    parser->label_column = parser->id_column = NO_COLUMN;
    parser->letter_case = (CaseChoice)settings->letter_case;
    parser->date_order = (DateOrder)settings->date_order;
    parser->checks_classes = !settings->given[OPTION_TYPE];
    /* Programs write their row numbers under an empty heading. */
    for (size_t c = 0; schema->has_names && c < schema->count; c++)
        if (!schema->fields[c].name[0] || strcmp(schema->fields[c].name, "Unnamed: 0") == 0)
            schema->fields[c].role = ROLE_IGNORED;
    if (!borrow_names(run, parser) || !take_settings(run, parser, settings))
        return false;
    parser->n_own_rules = schema->n_rules;
    parser_index_codes(run, parser);
    for (size_t c = 0; c < schema->count; c++)
        parser->columns[c].given.is_left_out = schema->fields[c].role == ROLE_IGNORED;
    bool asks = parser->purpose == FOR_TRAINING && parser->label_column == NO_COLUMN;
    if ((asks && !ask_sources_for_label(run, parser)) || !follow_layouts(run, parser) || !choose_label(run, parser))
        return false;
    if (parser->label_column != NO_COLUMN)
        schema->fields[parser->label_column].role = ROLE_LABEL;
    if (!parser->needs_no_label && parser->columns[parser->label_column].given.place == NO_COLUMN)
        return parser_reject(run, parser, parser->first_row, "the rows are one column short, so they have no label");
    return spell_texts(run, parser);
}

bool settle_roles_again(Run *run, TableParser *parser) {
    if (!(schema_finish(&parser->schema, &parser->arena) || run_out_of_memory(run)) || !borrow_names(run, parser) ||
        !follow_layouts(run, parser))
        return false;
    if (parser->label_column != NO_COLUMN)
        parser->schema.fields[parser->label_column].role = ROLE_LABEL;
    return true;
}
