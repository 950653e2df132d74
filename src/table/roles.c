/* Which column is the label, which are ignored, and what marks a missing value: as the settings say, or else as an
 * earlier model has it. */
#include "table/cells.h"
#include "table/table_parser.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Fewer rows than this may all have different labels. */
enum { FEW_ROWS = 20 };

/* A file without names that is one column short has no label. */
static void leave_room_for_label(Sheet *sheet, const Schema *guide) {
    Schema *schema = &sheet->schema;
    const Field *label = schema_label(guide);
    if ((schema->has_names && guide->has_names) || !label || schema->count + 1 != guide->n_given)
        return;
    size_t at = smaller_size((size_t)(label - guide->fields), schema->count);
    memmove(schema->fields + at + 1, schema->fields + at, (schema->count - at) * sizeof(Field));
    memmove(sheet->columns + at + 1, sheet->columns + at, (schema->count - at) * sizeof(SheetColumn));
    schema->fields[at] = (Field){.name = ""};
    sheet->columns[at] = (SheetColumn){.place = NO_COLUMN};
    schema->n_given = ++schema->count;
}

static bool add_rule(Run *run, Sheet *sheet, size_t column, const char *text, size_t length, const char *becomes) {
    Schema *schema = &sheet->schema;
    char *copy = arena_array(&sheet->arena, length + 1, 1);
    Rule rule = {column, copy, becomes ? arena_text(&sheet->arena, becomes) : NULL};
    schema->rules = arena_grow(&sheet->arena, schema->rules, &sheet->rule_room, schema->n_rules + 1, sizeof rule);
    if (!run_granted(run, &sheet->arena))
        return false;
    memcpy(copy, text, length);
    for (size_t i = 0; i < schema->n_rules; i++) /* the first of its kind stands */
        if (schema->rules[i].column == column && !schema->rules[i].becomes == !becomes &&
            strcmp(schema->rules[i].text, copy) == 0)
            return true;
    if (length > 0)
        schema->rules[schema->n_rules++] = rule;
    return true;
}

static void follow_guide(Run *run, Sheet *sheet, const Schema *guide) {
    Schema *schema = &sheet->schema;
    for (size_t c = 0; c < schema->count; c++) {
        const Field *like = schema_counterpart(schema, c, guide);
        if (!sheet->columns[c].guide && like && (like->role != ROLE_EMPTY || sheet->purpose != FOR_TRAINING))
            sheet->columns[c].guide = like;
    }
    for (size_t i = 0; i < guide->n_rules; i++) {
        const Rule *rule = &guide->rules[i];
        const Field *ours = rule->column ? schema_counterpart(guide, rule->column - 1, schema) : NULL;
        if (ours || rule->column == 0)
            add_rule(run, sheet, ours ? (size_t)(ours - schema->fields) + 1 : 0, rule->text, strlen(rule->text),
                     rule->becomes);
    }
}

/* A file without names takes those of the first model that it fits. */
static bool borrow_names(Run *run, Sheet *sheet) {
    Schema *schema = &sheet->schema;
    if (sheet->n_guides == 0 || (schema->has_names && sheet->purpose == FOR_TRAINING))
        return true;
    if (sheet->purpose != FOR_TRAINING)
        leave_room_for_label(sheet, sheet->guides[0]);
    for (size_t g = 0; g < sheet->n_guides; g++) {
        const Schema *guide = sheet->guides[g];
        if (schema->has_names ? !guide->has_names && guide->n_given != schema->count : guide->n_given != schema->count)
            continue;
        for (size_t c = 0; !schema->has_names && c < schema->count; c++)
            schema->fields[c].name = guide->fields[c].name;
        return schema_finish(schema, &sheet->arena) || run_out_of_memory(run);
    }
    if (sheet->guides_may_differ) {
        sheet->n_guides = 0;
        return true;
    }
    return sheet_reject(run, sheet, sheet->first_row,
                        "%zu columns, where the model has %zu; they can be matched by name only if both have a header",
                        sheet->width, sheet->guides[0]->n_given);
}

/* By name, or else by number. NO_COLUMN if there is none. */
static size_t find_column(const Sheet *sheet, const char *text, size_t length) {
    char name[MAX_NAME_BYTES + 1] = "";
    memcpy(name, text, smaller_size(length, MAX_NAME_BYTES));
    const Field *field = schema_find(&sheet->schema, name);
    if (field)
        return (size_t)(field - sheet->schema.fields);
    double number;
    for (size_t c = 0; text_is_number(name, &number) && c < sheet->schema.count; c++)
        if (number > 0 && (double)(sheet->columns[c].place + 1) == number)
            return c;
    return NO_COLUMN;
}

static bool need_column(Run *run, const Sheet *sheet, const char *text, size_t length, size_t *column) {
    *column = find_column(sheet, text, length);
    return *column != NO_COLUMN || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has no column '%.*s'; it has %zu%s",
                                            sheet->file, (int)smaller_size(length, 60), text, sheet->width,
                                            sheet->schema.has_names ? "" : ", and no header");
}

static void ignore_column(Sheet *sheet, size_t column) {
    sheet->schema.fields[column].role = ROLE_IGNORED;
}

static void mark_categorical(Sheet *sheet, size_t column) {
    sheet->columns[column].is_categorical = true;
}

static bool take_columns(Run *run, Sheet *sheet, const char *list, void (*take)(Sheet *sheet, size_t column)) {
    bool is_one_name = find_column(sheet, list, strlen(list)) != NO_COLUMN;
    for (size_t length, column; *list; list += length + (list[length] == ',')) {
        length = is_one_name ? strlen(list) : strcspn(list, ",");
        if (!need_column(run, sheet, list, length, &column))
            return false;
        take(sheet, column);
    }
    return true;
}

/* Identifiers are no feature, unless a model's own layout makes them one. */
static bool take_id(Run *run, Sheet *sheet, const char *name) {
    if (!need_column(run, sheet, name, strlen(name), &sheet->id_column))
        return false;
    if (sheet->n_guides == 0)
        ignore_column(sheet, sheet->id_column);
    return true;
}

static bool take_missing(Run *run, Sheet *sheet, const char *text) {
    const char *equals = strrchr(text, '='), *value = equals ? equals + 1 : text;
    size_t column = 0;
    return (!equals || need_column(run, sheet, text, (size_t)(equals - text), &column)) &&
           add_rule(run, sheet, equals ? column + 1 : 0, value, strlen(value), NULL);
}

static bool take_relabelling(Run *run, Sheet *sheet, const char *text) {
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "relabel must be OLD,OLD...=NEW, not '%.60s'", text);
    for (size_t length; text < equals; text += length + 1) {
        length = smaller_size(strcspn(text, ","), (size_t)(equals - text));
        if (!add_rule(run, sheet, 0, text, length, equals + 1))
            return false;
    }
    return true;
}

static bool take_settings(Run *run, Sheet *sheet, const Settings *settings) {
    for (size_t i = 0; i < settings->ignored.count && run_ok(run); i++)
        take_columns(run, sheet, settings->ignored.items[i], ignore_column);
    for (size_t i = 0; i < settings->categorical.count && run_ok(run); i++)
        take_columns(run, sheet, settings->categorical.items[i], mark_categorical);
    if (settings->id && run_ok(run))
        take_id(run, sheet, settings->id);
    for (size_t i = 0; i < settings->missing.count && run_ok(run); i++)
        take_missing(run, sheet, settings->missing.items[i]);
    for (size_t i = 0; i < settings->relabelled.count && run_ok(run); i++)
        take_relabelling(run, sheet, settings->relabelled.items[i]);
    return run_ok(run) && (!settings->label ||
                           need_column(run, sheet, settings->label, strlen(settings->label), &sheet->label_column));
}

static bool is_mostly_distinct(const Sheet *sheet, size_t column) {
    size_t end = smaller_size(sheet->n_rows, sheet->first_row + 5000), distinct = 0, filled = 0, fractions = 0;
    for (size_t row = sheet->first_row; row < end; row++) {
        const char *text = sheet_cell(sheet, row, sheet->columns[column].place);
        size_t earlier = sheet->first_row;
        while (strcmp(sheet_cell(sheet, earlier, sheet->columns[column].place), text) != 0)
            earlier++;
        double number;
        filled += !cell_is_blank(text);
        distinct += !cell_is_blank(text) && earlier == row;
        fractions += cell_number(text, sheet->mark, &number) && number != floor(number);
    }
    return 2 * distinct > filled && (filled >= FEW_ROWS || fractions > 1);
}

static bool holds_measurements(const Sheet *sheet, size_t column) {
    size_t filled = 0, numbers = 0, fractions = 0;
    for (size_t row = sheet->first_row; row < sheet->n_rows; row++) {
        const char *text = sheet_value(sheet, row, column);
        double number;
        filled += text != NULL;
        if (text && cell_number(text, sheet->mark, &number)) {
            numbers++;
            fractions += number != floor(number);
        }
    }
    return fractions > 0 && 2 * numbers > filled;
}

/* Why a guessed column should not be taken for the label, or NULL. */
static const char *doubt_of_label(const Sheet *sheet, size_t column) {
    if (is_mostly_distinct(sheet, column))
        return "most of its values differ";
    const char *name = sheet->schema.fields[column].name;
    bool names_classes = strcasecmp(name, "label") == 0 || strcasecmp(name, "class") == 0;
    return !names_classes && !sheet->columns[column].is_categorical && !sheet->columns[column].holds_text &&
                   holds_measurements(sheet, column)
               ? "it holds fractions, like a measurement"
               : NULL;
}

static bool is_free(const Sheet *sheet, size_t column) {
    return sheet->schema.fields[column].role != ROLE_IGNORED &&
           !(sheet->columns[column].guide && field_width(sheet->columns[column].guide) > 0);
}

/* A column named y may well be a coordinate, so the other names come first. */
static size_t guess_label(const Sheet *sheet, bool takes_last) {
    size_t named = NO_COLUMN, last = NO_COLUMN;
    for (size_t c = 0; c < sheet->schema.count; c++) {
        const char *name = sheet->schema.fields[c].name;
        if (!is_free(sheet, c))
            continue;
        if (is_label_heading(name) && (named == NO_COLUMN || strlen(sheet->schema.fields[named].name) == 1))
            named = c;
        last = c;
    }
    if (named != NO_COLUMN && strlen(sheet->schema.fields[named].name) == 1 && schema_find(&sheet->schema, "x") &&
        takes_last)
        return last;
    return named != NO_COLUMN || !takes_last ? named : last;
}

static bool choose_label(Run *run, Sheet *sheet) {
    size_t usable = 0;
    for (size_t c = 0; c < sheet->schema.count; c++) {
        const Field *guide = sheet->columns[c].guide;
        if (sheet->label_column == NO_COLUMN && guide && guide->role == ROLE_LABEL &&
            sheet->schema.fields[c].role != ROLE_IGNORED)
            sheet->label_column = c;
        else if (guide && (guide->role == ROLE_IGNORED || guide->role == ROLE_LABEL))
            sheet->schema.fields[c].role = ROLE_IGNORED;
        usable += sheet->schema.fields[c].role != ROLE_IGNORED;
    }
    if (sheet->label_column != NO_COLUMN)
        return true;
    bool is_needed = !sheet->needs_no_label;
    sheet->label_column = guess_label(sheet, is_needed || (sheet->purpose == FOR_PREDICTING && sheet->n_guides == 0 &&
                                                           usable > sheet->n_model_features));
    if (sheet->label_column == NO_COLUMN)
        return !is_needed ||
               RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s has no label column; name one with --label", sheet->file);
    const char *doubt = is_needed ? doubt_of_label(sheet, sheet->label_column) : NULL;
    return !doubt || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                              "%s: column %s does not look like the label, as %s; name the label with --label",
                              sheet->file, column_title(sheet, sheet->label_column).text, doubt);
}

bool settle_roles(Run *run, Sheet *sheet, const Settings *settings) {
    Schema *schema = &sheet->schema;
    sheet->label_column = sheet->id_column = NO_COLUMN;
    /* Programs write their row numbers under an empty heading. */
    for (size_t c = 0; schema->has_names && c < schema->count; c++)
        if (!schema->fields[c].name[0] || strcmp(schema->fields[c].name, "Unnamed: 0") == 0)
            schema->fields[c].role = ROLE_IGNORED;
    if (!borrow_names(run, sheet) || !take_settings(run, sheet, settings))
        return false;
    for (size_t g = 0; g < sheet->n_guides && run_ok(run); g++)
        if (sheet->purpose != FOR_TRAINING || schema_covers_half(schema, sheet->guides[g]))
            follow_guide(run, sheet, sheet->guides[g]);
    if (!run_ok(run) || !choose_label(run, sheet))
        return false;
    if (sheet->label_column != NO_COLUMN)
        schema->fields[sheet->label_column].role = ROLE_LABEL;
    return sheet->needs_no_label || sheet->columns[sheet->label_column].place != NO_COLUMN ||
           sheet_reject(run, sheet, sheet->first_row, "the rows are one column short, so they have no label");
}
