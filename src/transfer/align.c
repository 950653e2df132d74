#include "transfer/align.h"

#include "data/translation.h"
#include "table/rows/read_again.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const Schema **layouts_of_sources(Arena *arena, const Source *sources, size_t count, int type, size_t *n_layouts) {
    const Ranked *order = sources_by_content(arena, sources, count);
    const Schema **layouts = arena_buffer(arena, count + 1, sizeof(const Schema *));
    *n_layouts = 0;
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const Source *source = &sources[order[i].index];
        if (source->schema && source->flaw == SOURCE_USED &&
            (source_awaits_data(source) || types_agree(type, (int)source->type)))
            layouts[(*n_layouts)++] = source->schema;
    }
    return layouts;
}

bool was_read_through_sources(const Dataset *data) {
    return data->cells && data->cells->n_layouts > 0;
}

bool read_through_sources(Run *run, Arena *arena, Request *request) {
    if (!request->data->cells)
        return true;
    size_t count;
    const Schema **layouts =
        layouts_of_sources(arena, request->sources, request->n_sources, request->settings->type, &count);
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    Reading reading = {layouts, count, request->settings->blend};
    if (!run_granted(run, arena) || (reading_differs(data, &reading) && !read_again(run, arena, &reading, data)))
        return false;
    data->cells = NULL;
    request->data = data;
    return true;
}

bool read_like_data(Run *run, Arena *arena, const Dataset *data, Dataset *further) {
    return !further->cells || read_again(run, arena, &(Reading){(const Schema *[]){data->schema}, 1}, further);
}

static void add_categories(Arena *arena, Field *field, const Field *theirs) {
    Field own = *field;
    field->categories = arena_buffer(arena, own.n_categories + theirs->n_categories, sizeof(Category));
    if (arena->failed)
        return;
    memcpy(field->categories, own.categories, own.n_categories * sizeof(Category));
    for (size_t i = 0; i < theirs->n_categories; i++)
        if (!field_category(&own, theirs->categories[i].text))
            field->categories[field->n_categories++] = (Category){theirs->categories[i].text, 0};
    qsort(field->categories, field->n_categories, sizeof(Category), compare_categories);
}

/* `joint` has room for every source's columns. */
static bool join_schema(Arena *arena, Schema *joint, const Schema *theirs) {
    size_t count = joint->count;
    for (size_t c = 0; c < theirs->count && !arena->failed; c++) {
        const Field *field = &theirs->fields[c], *ours = schema_counterpart(theirs, c, joint);
        if (!ours && field_width(field) > 0 && joint->has_names && field->name[0] && !schema_find(joint, field->name))
            joint->fields[count++] = *field;
        else if (ours && ours->role == ROLE_CATEGORY && field->role == ROLE_CATEGORY)
            add_categories(arena, &joint->fields[ours - joint->fields], field);
    }
    /* A column's codes for missing values come with it. */
    Rule *rules = arena_buffer(arena, joint->n_rules + theirs->n_rules, sizeof *rules);
    size_t before = joint->count;
    joint->count = count;
    if (!schema_finish(joint, arena))
        return false;
    for (size_t i = 0; i < joint->n_rules; i++)
        rules[i] = joint->rules[i];
    joint->rules = rules;
    for (size_t i = 0; i < theirs->n_rules; i++) {
        const Rule *rule = &theirs->rules[i];
        const Field *ours = rule->column ? schema_counterpart(theirs, rule->column - 1, joint) : NULL;
        if (ours && ours >= joint->fields + before)
            rules[joint->n_rules++] = (Rule){(size_t)(ours - joint->fields) + 1, rule->text, NULL};
    }
    return true;
}

static void report_columns(Run *run, const Source *source, const Schema *own) {
    const Schema *theirs = source->schema;
    size_t shared = 0, n_theirs = 0, n_own = 0;
    for (size_t c = 0; c < theirs->count; c++) {
        const Field *ours = schema_counterpart(theirs, c, own);
        n_theirs += field_width(&theirs->fields[c]) > 0;
        shared += field_width(&theirs->fields[c]) > 0 && ours && ours->role == theirs->fields[c].role;
    }
    for (size_t c = 0; c < own->count; c++)
        n_own += field_width(&own->fields[c]) > 0 &&
                 (own->fields[c].score == SCORE_NONE || schema_find(theirs, own->fields[c].name));
    if (shared < n_theirs || (shared < n_own && !source->is_scores && !isnan(theirs->fields->mean)))
        run_say(run, ACCGEN_EVENT_WARNING,
                "source %s shares %zu of its %zu columns with the data's %zu; a column that one side lacks takes the "
                "other's mean",
                source->name, shared, n_theirs, n_own);
}

static const Features *shared_features(Arena *arena, const Schema *joint, const Schema *theirs) {
    Features *shared = arena_buffer(arena, 1, sizeof *shared);
    int32_t *indices = arena_buffer(arena, joint->n_features, sizeof *indices);
    size_t count = 0;
    for (size_t c = 0; !arena->failed && c < joint->n_given; c++) {
        const Field *field = &joint->fields[c], *like = schema_counterpart(joint, c, theirs);
        for (size_t i = 0; like && like->role == field->role && i < field_width(field); i++)
            indices[count++] = (int32_t)(field->first + i) + 1;
    }
    return !arena->failed && count < joint->n_features && features_of_indices(shared, arena, indices, count) ? shared
                                                                                                             : NULL;
}

static void align_source(Arena *arena, const Schema *joint, Source *source) {
    const Schema *own = source->schema;
    source->shared = shared_features(arena, joint, own);
    if (source_translate(arena, joint, source))
        source_ignore_gaps(arena, joint, own, source);
}

static void align_data(Arena *arena, const Schema *joint, Request *request) {
    Translation translation;
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    if (!translation_find(arena, request->data->schema, joint, &translation))
        return;
    if (!translation.is_identity)
        data->rows = translate_rows(arena, &translation, data->rows, data->count);
    data->schema = joint;
    data->largest_index = (int32_t)joint->n_features;
    request->data = data;
}

/* An array's names, against a model without, say nothing: its columns are the features. */
static bool is_table(const Source *source, const Dataset *data) {
    const Schema *schema = source->schema;
    return schema && source->flaw == SOURCE_USED && (data->file || schema->has_names);
}

/* A model needs no column of scores but those of its sources. An array's names do not say which those are. */
static void ignore_unused_scores(const Source *sources, size_t n_sources, Schema *joint) {
    for (Field *field = joint->fields; field < joint->fields + joint->count; field++) {
        bool is_used = false;
        for (const Source *source = sources; source < sources + n_sources; source++) {
            const Field *theirs = source->schema ? schema_find(source->schema, field->name) : NULL;
            is_used |= theirs && source->flaw == SOURCE_USED;
            field->score = theirs && field->score == SCORE_NONE ? theirs->score : field->score;
        }
        field->role = is_used || field->score == SCORE_NONE ? field->role : ROLE_IGNORED;
    }
}

/* A source without names takes the features in their order, so no score may stand among them. */
static bool hide_scores(Run *run, Arena *arena, const Schema *joint, Source *source) {
    for (const Field *field = joint->fields; !source->schema && field < joint->fields + joint->count; field++)
        if (field->score != SCORE_NONE && field_width(field) > 0 && field->first < source->n_features)
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "source %s has no names for its columns, so the scores must come after its %zu features",
                            source->name, source->n_features);
    return source_ignore_scores(run, arena, joint, source);
}

static bool align_sources(Run *run, Arena *arena, const Dataset *data, const Schema *joint, Source *sources,
                          size_t count) {
    for (size_t s = 0; !arena->failed && s < count; s++) {
        if (is_table(&sources[s], data))
            align_source(arena, joint, &sources[s]);
        else if (!sources[s].schema && (!sources[s].counts_from_zero || source_count_from_one(arena, &sources[s])))
            source_ignore_gaps(arena, joint, NULL, &sources[s]);
    }
    for (size_t s = 0; !arena->failed && schema_has_scores(joint) && s < count; s++)
        if (sources[s].flaw == SOURCE_USED && !hide_scores(run, arena, joint, &sources[s]))
            return false;
    return true;
}

/* A column that has no fill cannot be done without. */
static bool check_needed_columns(Run *run, const Dataset *data, const Source *source) {
    const Schema *theirs = source->schema;
    for (size_t c = 0; c < theirs->count; c++) {
        const Field *field = &theirs->fields[c], *ours = schema_counterpart(theirs, c, data->schema);
        if (isnan(field->mean) && field_width(field) > 0 && (!ours || ours->role != field->role))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "%s has no column of %s for the term '%.60s' of %s; add one, or take the term out",
                            dataset_name(data), field->role == ROLE_NUMBER ? "numbers" : "categories", field->name,
                            source->name);
    }
    return true;
}

bool align_columns(Run *run, Arena *arena, Request *request) {
    const Dataset *data = request->data;
    if (!data->schema || request->n_sources == 0)
        return true;
    Source *sources = arena_copy(arena, request->sources, request->n_sources, sizeof *sources);
    if (!sources)
        return run_out_of_memory(run);
    size_t room = data->schema->count;
    for (size_t s = 0; s < request->n_sources; s++) {
        if (is_table(&sources[s], data) && !check_needed_columns(run, data, &sources[s]))
            return false;
        if (is_table(&sources[s], data) && !schema_covers_half(data->schema, sources[s].schema))
            sources[s].flaw = SOURCE_FEW_COLUMNS;
        room += is_table(&sources[s], data) ? sources[s].schema->count : 0;
    }
    Schema *joint = arena_copy(arena, data->schema, 1, sizeof *joint);
    Field *fields = arena_buffer(arena, room, sizeof *fields);
    if (!run_granted(run, arena))
        return false;
    joint->fields = memcpy(fields, joint->fields, joint->count * sizeof *fields);
    ignore_unused_scores(sources, request->n_sources, joint);
    schema_finish(joint, arena);
    const Ranked *order = sources_by_content(arena, request->sources, request->n_sources);
    for (size_t s = 0; !arena->failed && s < request->n_sources; s++) {
        if (is_table(&sources[s], data))
            report_columns(run, &sources[s], data->schema);
        if (is_table(&sources[order[s].index], data))
            join_schema(arena, joint, sources[order[s].index].schema);
    }
    if (joint->count > MAX_COLUMNS || joint->n_features > MAX_TABLE_FEATURES)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "with the sources' there are more than %d columns or %d features",
                        MAX_COLUMNS, MAX_TABLE_FEATURES);
    if (!align_sources(run, arena, data, joint, sources, request->n_sources))
        return false;
    if (!arena->failed)
        align_data(arena, joint, request);
    request->sources = sources;
    return run_granted(run, arena);
}
