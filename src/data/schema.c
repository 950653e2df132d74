#include "data/schema.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const ROLE_NAMES[] = {"number", "category", "label", "ignored", "empty", NULL};

const double NINES[N_NINES] = {-9, -99, -999, -9999};

static int compare_names(const void *a, const void *b) {
    const Field *left = *(const Field *const *)a, *right = *(const Field *const *)b;
    int order = strcasecmp(left->name, right->name);
    return order ? order : (left > right) - (left < right);
}

bool schema_finish(Schema *schema, Arena *arena) {
    schema->by_name = arena_buffer(arena, schema->count, sizeof(const Field *));
    if (arena->failed)
        return false;
    schema->n_features = 0;
    schema->has_names = false;
    for (size_t c = 0; c < schema->count; c++) {
        schema->fields[c].first = schema->n_features;
        schema->n_features += field_width(&schema->fields[c]);
        schema->has_names |= schema->fields[c].name[0] != '\0';
        schema->by_name[c] = &schema->fields[c];
    }
    schema->n_value_features = schema->n_features;
    for (Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        field->first_gap = schema->n_features;
        field->n_gaps = field_width(field) > 0 ? field->n_gaps : 0;
        schema->n_features += field->n_gaps;
    }
    qsort((void *)schema->by_name, schema->count, sizeof(const Field *), compare_names);
    return true;
}

TableFeature schema_feature(const Schema *schema, int32_t index) {
    size_t feature = (size_t)index - 1, low = 0;
    if (!schema || feature >= schema->n_features)
        return (TableFeature){0};
    bool is_gap = feature >= schema->n_value_features;
    for (size_t high = schema->count; high - low > 1;) { /* the last column that starts at or before it */
        size_t middle = (low + high) / 2;
        *((is_gap ? schema->fields[middle].first_gap : schema->fields[middle].first) <= feature ? &low : &high) =
            middle;
    }
    const Field *field = &schema->fields[low];
    if (is_gap)
        return (TableFeature){field, .gap = &field->gaps[feature - field->first_gap]};
    return (TableFeature){field, field->role == ROLE_CATEGORY ? &field->categories[feature - field->first] : NULL};
}

double gap_number(const Category *gap) {
    double code;
    return !*gap->text ? (double)NAN : text_is_number(gap->text, &code) ? code : (double)INFINITY;
}

Spelling field_title(const Schema *schema, const Field *field) {
    Spelling title;
    if (*field->name)
        snprintf(title.text, sizeof title.text, "%.*s", text_prefix(field->name, 200), field->name);
    else
        snprintf(title.text, sizeof title.text, "column %td", field - schema->fields + 1);
    return title;
}

Spelling feature_title(const Schema *schema, int32_t index) {
    TableFeature feature = schema_feature(schema, index);
    Spelling title = feature.field ? field_title(schema, feature.field) : (Spelling){""};
    size_t length = strlen(title.text);
    const Category *which = feature.gap ? feature.gap : feature.category;
    if (!feature.field)
        snprintf(title.text, sizeof title.text, "feature %d", index);
    else if (which && *which->text)
        snprintf(title.text + length, sizeof title.text - length, "=%.*s", text_prefix(which->text, 200), which->text);
    else if (which)
        snprintf(title.text + length, sizeof title.text - length, " (gaps)");
    return title;
}

Category *categories_copy(Arena *arena, const Category *categories, size_t count) {
    Category *copies = count ? arena_copy(arena, categories, count, sizeof *copies) : NULL;
    for (size_t i = 0; copies && i < count; i++)
        copies[i].text = arena_text(arena, copies[i].text);
    return copies;
}

Schema *schema_copy(Arena *arena, const Schema *schema) {
    Schema *copy = schema ? arena_copy(arena, schema, 1, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    copy->fields = arena_copy(arena, schema->fields, schema->count, sizeof(Field));
    copy->rules = arena_copy(arena, schema->rules, schema->n_rules, sizeof(Rule));
    for (size_t c = 0; c < copy->count && !arena->failed; c++) {
        Field *field = &copy->fields[c];
        field->name = arena_text(arena, field->name);
        field->affix = field->affix ? arena_text(arena, field->affix) : NULL;
        field->categories = categories_copy(arena, field->categories, field->n_categories);
        field->gaps = categories_copy(arena, field->gaps, field->n_gaps);
    }
    for (size_t i = 0; i < copy->n_rules && !arena->failed; i++) {
        Rule *rule = &copy->rules[i];
        *rule = (Rule){rule->column, arena_text(arena, rule->text),
                       rule->becomes ? arena_text(arena, rule->becomes) : NULL};
    }
    return schema_finish(copy, arena) ? copy : NULL;
}

const Field *schema_find(const Schema *schema, const char *name) {
    size_t low = 0;
    for (size_t high = schema->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcasecmp(schema->by_name[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Field *found = NULL;
    for (; name[0] && low < schema->count && strcasecmp(schema->by_name[low]->name, name) == 0; low++) {
        if (strcmp(schema->by_name[low]->name, name) == 0)
            return schema->by_name[low];
        found = found ? found : schema->by_name[low];
    }
    return found;
}

const Field *schema_label(const Schema *schema) {
    for (size_t c = 0; c < schema->count; c++)
        if (schema->fields[c].role == ROLE_LABEL)
            return &schema->fields[c];
    return NULL;
}

const Field *schema_counterpart(const Schema *own, size_t column, const Schema *other) {
    if (!own->has_names || !other->has_names)
        return own->n_given == other->n_given && column < own->n_given ? &other->fields[column] : NULL;
    const Field *found = schema_find(other, own->fields[column].name);
    return found && schema_find(own, found->name) == &own->fields[column] ? found : NULL;
}

bool schema_covers_half(const Schema *own, const Schema *other) {
    size_t needed = 0, found = 0;
    for (size_t c = 0; c < other->n_given; c++) {
        if (field_width(&other->fields[c]) > 0) {
            needed++;
            found += schema_counterpart(other, c, own) != NULL;
        }
    }
    return 2 * found >= needed;
}

bool schema_has_scores(const Schema *schema) {
    for (size_t c = 0; schema && c < schema->count; c++)
        if (schema->fields[c].score != SCORE_NONE && schema->fields[c].role == ROLE_NUMBER)
            return true;
    return false;
}

int compare_categories(const void *a, const void *b) {
    return strcmp(((const Category *)a)->text, ((const Category *)b)->text);
}

const Category *field_category(const Field *field, const char *text) {
    return field->n_categories ? bsearch(&(Category){text, 0}, field->categories, field->n_categories, sizeof(Category),
                                         compare_categories)
                               : NULL;
}

const Category *field_gap(const Field *field, const char *text) {
    return field_category(&(Field){.categories = field->gaps, .n_categories = field->n_gaps}, text);
}
