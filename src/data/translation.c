#include "data/translation.h"

#include <string.h>

static void find_origins(const Field *field, const Field *origin, Translation *translation) {
    for (size_t i = 0; i < field_width(field); i++) {
        size_t feature = field->first + i;
        const Category *category =
            origin && field->role == ROLE_CATEGORY ? field_category(origin, field->categories[i].text) : NULL;
        if (!origin)
            translation->fills[feature] = field->role == ROLE_NUMBER ? field->mean : field->categories[i].share;
        else if (field->role == ROLE_NUMBER || category)
            translation->origins[feature] =
                (int32_t)(origin->first + (category ? (size_t)(category - origin->categories) : 0)) + 1;
        translation->is_identity &= (size_t)translation->origins[feature] == feature + 1;
    }
}

/* A column that lists no gaps has next to none. */
static void find_gap_origins(const Field *field, const Field *origin, Translation *translation) {
    for (size_t i = 0; i < field->n_gaps; i++) {
        size_t feature = field->first_gap + i;
        const Category *gap = origin ? field_gap(origin, field->gaps[i].text) : NULL;
        translation->fills[feature] = origin ? 0 : field->gaps[i].share;
        translation->origins[feature] = gap ? (int32_t)(origin->first_gap + (size_t)(gap - origin->gaps)) + 1 : 0;
        translation->is_identity &= (size_t)translation->origins[feature] == feature + 1;
    }
}

bool translation_find(Arena *arena, const Schema *from, const Schema *to, Translation *translation) {
    *translation = (Translation){from->n_features,
                                 to->n_features,
                                 arena_array(arena, to->n_features, sizeof(int32_t)),
                                 arena_array(arena, to->n_features, sizeof(double)),
                                 from->n_features == to->n_features,
                                 NULL};
    for (size_t c = 0; c < to->count && !arena->failed; c++) {
        const Field *field = &to->fields[c], *origin = schema_counterpart(to, c, from);
        origin = origin && origin->role == field->role ? origin : NULL;
        if (!origin && field_width(field) > 0 && !translation->lacking)
            translation->lacking = field;
        find_origins(field, origin, translation);
        find_gap_origins(field, origin, translation);
    }
    return !arena->failed;
}

Row *translate_rows(Arena *arena, const Translation *translation, const Row *rows, size_t count) {
    size_t entries = rows_entries(rows, count);
    for (size_t feature = 0; feature < translation->n_to; feature++)
        entries += translation->fills[feature] != 0 ? count : 0;
    Row *translated = arena_buffer(arena, count, sizeof *translated);
    double *old = arena_buffer(arena, translation->n_from + 1, sizeof *old);
    RowWriter writer = row_writer(arena, entries);
    if (arena->failed)
        return NULL;
    for (size_t r = 0; r < count; r++) {
        memset(old, 0, (translation->n_from + 1) * sizeof *old);
        for (size_t entry = 0; entry < rows[r].count; entry++)
            if ((size_t)row_index(&rows[r], entry) <= translation->n_from)
                old[row_index(&rows[r], entry)] = row_value(&rows[r], entry);
        for (size_t feature = 0; feature < translation->n_to; feature++)
            row_put(&writer, (int32_t)feature + 1,
                    translation->origins[feature] ? old[translation->origins[feature]] : translation->fills[feature]);
        translated[r] = row_finish(&writer);
        translated[r].nature = rows[r].nature;
    }
    return translated;
}

/* Renumbers the features, and returns each one's old slot. NULL if memory fails. */
static const size_t *translate_features(Arena *arena, const Translation *translation, Features *features) {
    int32_t *indices = arena_buffer(arena, translation->n_to, sizeof *indices);
    size_t *old_slots = arena_buffer(arena, translation->n_to, sizeof *old_slots), count = 0;
    for (size_t feature = 0; feature < translation->n_to && !arena->failed; feature++) {
        int32_t slot = translation->origins[feature] ? features_slot(features, translation->origins[feature]) : -1;
        if (slot >= 0) {
            indices[count] = (int32_t)feature + 1;
            old_slots[count++] = (size_t)slot;
        }
    }
    return !arena->failed && features_of_indices(features, arena, indices, count) ? old_slots : NULL;
}

bool translate_scaling(Arena *arena, const Translation *translation, Scaling *scaling) {
    if (scaling->features.count == 0)
        return true;
    const size_t *old_slots = translate_features(arena, translation, &scaling->features);
    if (!old_slots)
        return false;
    scaling->centres = arena_pick(arena, scaling->centres, old_slots, scaling->features.count, sizeof(double));
    scaling->spreads = arena_pick(arena, scaling->spreads, old_slots, scaling->features.count, sizeof(double));
    scaling->ramps = arena_pick(arena, scaling->ramps, old_slots, scaling->features.count, sizeof(Ramps));
    return !arena->failed;
}

Row *translate_ramp_weights(Arena *arena, const Translation *translation, const Row *rows, size_t count) {
    Translation of_ramps = {translation->n_from * MOST_RAMPS + MOST_RAMPS - 1,
                            translation->n_to * MOST_RAMPS + MOST_RAMPS - 1};
    of_ramps.origins = arena_array(arena, of_ramps.n_to, sizeof *of_ramps.origins);
    of_ramps.fills = arena_array(arena, of_ramps.n_to, sizeof *of_ramps.fills);
    for (size_t index = MOST_RAMPS; !arena->failed && index <= of_ramps.n_to; index++) {
        int32_t origin = translation->origins[index / MOST_RAMPS - 1];
        of_ramps.origins[index - 1] = origin ? origin * MOST_RAMPS + (int32_t)(index % MOST_RAMPS) : 0;
    }
    return arena->failed ? NULL : translate_rows(arena, &of_ramps, rows, count);
}

bool translate_profile(Arena *arena, const Translation *translation, Profile *profile) {
    if (profile->features.count == 0)
        return true;
    const size_t *old_slots = translate_features(arena, translation, &profile->features);
    if (!old_slots)
        return false;
    profile->columns = arena_pick(arena, profile->columns, old_slots, profile->features.count, sizeof(ColumnProfile));
    return !arena->failed;
}

bool arrange_columns(Run *run, Arena *arena, const Schema *schema, Dataset *data) {
    Translation translation;
    if (schema && data->file && !data->schema && data->largest_index == 0 && !data->has_index_zero)
        run_say(run, ACCGEN_EVENT_WARNING, "%s has only labels; if it is a table of one column, give --format table",
                data->file);
    if (schema && data->has_index_zero)
        run_say(run, ACCGEN_EVENT_WARNING, "%s has the index 0, and the model's first column is index 1", data->file);
    if (!schema || !data->schema || !translation_find(arena, data->schema, schema, &translation) ||
        translation.is_identity)
        return run_granted(run, arena);
    if (!schema->has_names && translation.lacking && data->schema->n_features == schema->n_value_features)
        return true; /* an array with names, for a model without */
    if (translation.lacking && translation.lacking < schema->fields + schema->n_given)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s lacks the model's %s column %zu, '%s'%s",
                        data->file ? data->file : "the data", ROLE_NAMES[translation.lacking->role],
                        (size_t)(translation.lacking - schema->fields) + 1, translation.lacking->name,
                        translation.lacking->score != SCORE_NONE ? ", which holds the earlier model's scores" : "");
    data->rows = translate_rows(arena, &translation, data->rows, data->count);
    data->schema = schema;
    return run_granted(run, arena);
}
