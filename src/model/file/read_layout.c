/* The trailer's lines on text labels and the table's layout. */
#include "model/file/reader.h"

#include <string.h>

static bool read_label_name(ModelReader *reader) {
    Model *model = reader->model;
    const char *text;
    if (!reader_text(reader, reader->version > 1, &text))
        return false;
    migrate_label(reader, text);
    int32_t label = label_of_spelling(text);
    if (class_with_label(model->labels, model->n_classes, label) == NO_CLASS)
        label = label_of_text(text);
    if (class_with_label(model->labels, model->n_classes, label) == NO_CLASS || names_find(&model->names, label) ||
        strlen(text) > MAX_NAME_BYTES)
        return input_reject(reader->run, &reader->input, "this is not the name of a further label");
    return names_add(&model->names, &model->arena, label, text) || run_out_of_memory(reader->run);
}

static bool read_categories(ModelReader *reader, Field *field) {
    size_t count, room = 0;
    if (!reader_count(reader, "number of categories", 1, MAX_TABLE_FEATURES, &count))
        return false;
    for (; field->n_categories < count; field->n_categories++) {
        field->categories =
            arena_grow(&reader->model->arena, field->categories, &room, field->n_categories + 1, sizeof(Category));
        if (!run_granted(reader->run, &reader->model->arena))
            return false;
        Category *category = &field->categories[field->n_categories];
        if (!parsed(reader, words_end(&reader->words)) || !reader_advance(reader) ||
            !parsed(reader, words_real(&reader->words, "share", &category->share)) ||
            !reader_text(reader, false, &category->text))
            return false;
        if (field->n_categories > 0 && compare_categories(category - 1, category) >= 0)
            return input_reject(reader->run, &reader->input, "the categories are out of order");
    }
    return true;
}

static bool read_column(ModelReader *reader) {
    Schema *schema = &reader->schema;
    Words *words = &reader->words;
    Field field = {0};
    int role;
    if (!parsed(reader, words_choice(words, "column's role", ROLE_NAMES, &role)) ||
        !reader_text(reader, true, &field.name))
        return false;
    field.role = (Role)role;
    if (role == ROLE_CATEGORY && !read_categories(reader, &field))
        return false;
    if (role == ROLE_NUMBER &&
        !parsed(reader, words_real(words, "mean", &field.mean) && words_real(words, "least value", &field.least) &&
                            words_real(words, "greatest value", &field.greatest)))
        return false;
    schema->n_features += field_width(&field);
    if (schema->count == MAX_COLUMNS || schema->n_features > MAX_TABLE_FEATURES)
        return input_reject(reader->run, &reader->input, "more than %d columns or %d features", MAX_COLUMNS,
                            MAX_TABLE_FEATURES);
    schema->fields =
        arena_grow(&reader->model->arena, schema->fields, &reader->field_room, schema->count + 1, sizeof field);
    if (!run_granted(reader->run, &reader->model->arena))
        return false;
    schema->fields[schema->count++] = field;
    schema->n_given += !reader->columns_are_optional;
    return true;
}

static bool read_rule(ModelReader *reader, bool relabels) {
    Schema *schema = &reader->schema;
    Rule rule = {0};
    schema->rules =
        arena_grow(&reader->model->arena, schema->rules, &reader->rule_room, schema->n_rules + 1, sizeof rule);
    bool ok = (relabels || reader_count(reader, "column", 0, (long long)schema->count, &rule.column)) &&
              reader_text(reader, false, &rule.text) && (!relabels || reader_text(reader, false, &rule.becomes));
    if (ok)
        schema->rules[schema->n_rules++] = rule;
    return ok;
}

static bool read_score(ModelReader *reader) {
    size_t column;
    int kind;
    if (!reader_count(reader, "column", 1, (long long)reader->schema.count, &column) ||
        !parsed(reader,
                words_choice(&reader->words, "kind of score", (const char *[]){"any", "probability", NULL}, &kind)))
        return false;
    reader->schema.fields[column - 1].score = kind ? SCORE_PROBABILITY : SCORE_ANY;
    return true;
}

static bool read_affix(ModelReader *reader) {
    size_t column;
    return reader_count(reader, "column", 1, (long long)reader->schema.count, &column) &&
           reader_text(reader, false, &reader->schema.fields[column - 1].affix);
}

typedef enum { MARK_NEVER_NEGATIVE, MARK_ANY_CASE, MARK_NO_AFFIX, MARK_NO_FILL } ColumnMark;

static bool read_marked_columns(ModelReader *reader, ColumnMark mark) {
    do {
        size_t column;
        if (!reader_count(reader, "column", 1, (long long)reader->schema.count, &column))
            return false;
        Field *field = &reader->schema.fields[column - 1];
        field->is_never_negative |= mark == MARK_NEVER_NEGATIVE;
        field->ignores_case |= mark == MARK_ANY_CASE;
        field->affix = mark == MARK_NO_AFFIX ? "" : field->affix;
        field->mean = mark == MARK_NO_FILL ? (double)NAN : field->mean;
    } while (words_peek(&reader->words) > 0);
    return true;
}

static bool read_gaps(ModelReader *reader) {
    bool ok = reader->schema.knows_gaps = true;
    for (size_t c = 0; ok && c < reader->schema.n_given; c++)
        ok = parsed(reader, words_real(&reader->words, "share of gaps", &reader->schema.fields[c].gap_share));
    return ok;
}

static bool read_gap_feature(ModelReader *reader) {
    Schema *schema = &reader->schema;
    size_t column;
    Category gap;
    if (!reader_count(reader, "column", 1, (long long)schema->count, &column) ||
        !parsed(reader, words_real(&reader->words, "share", &gap.share)) || !reader_text(reader, true, &gap.text))
        return false;
    Field *field = &schema->fields[column - 1];
    bool is_next = field->n_gaps ? compare_categories(&field->gaps[field->n_gaps - 1], &gap) < 0 : !*gap.text;
    if (!is_next || field_width(field) == 0 || field->n_gaps == MAX_GAP_FEATURES ||
        ++schema->n_features > MAX_TABLE_FEATURES)
        return input_reject(reader->run, &reader->input, "this column can have no such feature");
    if (field->n_gaps == 0 && !(field->gaps = arena_buffer(&reader->model->arena, MAX_GAP_FEATURES, sizeof gap)))
        return run_out_of_memory(reader->run);
    field->gaps[field->n_gaps++] = gap;
    return true;
}

bool read_layout_entry(ModelReader *reader) {
    Words *words = &reader->words;
    if (words_take(words, "name"))
        return read_label_name(reader);
    if (words_take(words, "column"))
        return read_column(reader);
    if (words_take(words, "optional"))
        return reader->columns_are_optional = true;
    if (words_take(words, "score"))
        return read_score(reader);
    if (words_take(words, "gaps"))
        return read_gaps(reader);
    if (words_take(words, "gap_feature"))
        return read_gap_feature(reader);
    if (words_take(words, "any_case"))
        return read_marked_columns(reader, MARK_ANY_CASE);
    if (words_take(words, "affix"))
        return read_affix(reader);
    if (words_take(words, "no_affix"))
        return read_marked_columns(reader, MARK_NO_AFFIX);
    if (words_take(words, "no_fill"))
        return read_marked_columns(reader, MARK_NO_FILL);
    if (words_take(words, "never_negative"))
        return read_marked_columns(reader, MARK_NEVER_NEGATIVE);
    if (words_take(words, "missing"))
        return read_rule(reader, false);
    if (words_take(words, "relabel"))
        return read_rule(reader, true);
    return input_reject(reader->run, &reader->input, "the trailer has no key '%.*s': the model is damaged",
                        (int)smaller_size(words_peek(words), 40), words->at);
}

bool finish_layout(ModelReader *reader) {
    Arena *arena = &reader->model->arena;
    if (reader->schema.count > 0 && schema_finish(&reader->schema, arena))
        reader->model->schema = arena_copy(arena, &reader->schema, 1, sizeof(Schema));
    return run_granted(reader->run, arena);
}
