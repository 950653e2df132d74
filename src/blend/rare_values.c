/* Beside its vectors, a model would show single rows through a feature or category that few have, and through the least
 * and greatest values. */
#include "blend/blend.h"

#include "data/moments.h"

#include <math.h>

/* A missing cell gives every category its share, which says nothing of how many rows are in it. */
static bool *mark_categories(Arena *arena, const Schema *schema, const Features *features) {
    bool *is_category = arena_array(arena, features->count, sizeof *is_category);
    for (size_t c = 0; is_category && schema && c < schema->count; c++) {
        const Field *field = &schema->fields[c];
        for (size_t i = 0; field->role == ROLE_CATEGORY && i < field->n_categories; i++) {
            int32_t slot = features_slot(features, (int32_t)(field->first + i) + 1);
            if (slot >= 0)
                is_category[slot] = true;
        }
    }
    return is_category;
}

static bool drop_rare_features(Arena *arena, size_t least, Plan *plan) {
    Features features;
    if (!features_of_rows(&features, arena, plan->rows, plan->count))
        return false;
    const bool *is_category = mark_categories(arena, plan->schema, &features);
    size_t *holders = arena_array(arena, features.count, sizeof *holders), kept = 0;
    for (const Row *row = plan->rows; !arena->failed && row < plan->rows + plan->count; row++) {
        for (size_t entry = 0; entry < row->count; entry++) {
            double value = row_value(row, entry);
            int32_t slot = value != 0 ? features_slot(&features, row_index(row, entry)) : -1;
            if (slot >= 0)
                holders[slot] += row->nature.members ? row->nature.members : !is_category[slot] || value == 1;
        }
    }
    for (size_t slot = 0; !arena->failed && slot < features.count; slot++)
        if (holders[slot] >= least)
            features.indices[kept++] = features.indices[slot];
    if (!arena->failed && kept < features.count && features_of_indices(&features, arena, features.indices, kept))
        plan->rows = (Row *)features_restrict(&features, arena, plan->rows, plan->count);
    return !arena->failed;
}

/* `top` holds the greatest so far, falling. */
static void keep_if_top(double *top, size_t count, double value) {
    size_t place = count;
    for (; place > 0 && top[place - 1] < value; place--)
        if (place < count)
            top[place] = top[place - 1];
    if (place < count)
        top[place] = value;
}

/* The means of each feature's `least` least and greatest values. NULL if memory fails. */
static Extent *blended_extents(Arena *arena, const Features *features, const Plan *plan, size_t least) {
    least = smaller_size(least, plan->count);
    Extent *extents = arena_array(arena, features->count, sizeof *extents);
    size_t *stored = arena_array(arena, features->count, sizeof *stored);
    double *tops = arena_buffer(arena, 2 * features->count, least * sizeof *tops); /* of x, and then of -x */
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < 2 * features->count * least; i++)
        tops[i] = -INFINITY;
    for (const Row *row = plan->rows; row < plan->rows + plan->count; row++) {
        for (size_t entry = 0; entry < row->count; entry++) {
            int32_t slot = features_slot(features, row_index(row, entry));
            if (slot < 0)
                continue;
            stored[slot]++;
            keep_if_top(tops + 2 * (size_t)slot * least, least, row_value(row, entry));
            keep_if_top(tops + (2 * (size_t)slot + 1) * least, least, -row_value(row, entry));
        }
    }
    for (size_t slot = 0; slot < features->count; slot++) {
        double *high = tops + 2 * slot * least, *low = high + least;
        for (size_t zeros = smaller_size(least, plan->count - stored[slot]); zeros > 0; zeros--) {
            keep_if_top(high, least, 0);
            keep_if_top(low, least, 0);
        }
        for (size_t i = 0; i < least; i++) {
            extents[slot].greatest += high[i] / (double)least;
            extents[slot].least -= low[i] / (double)least;
        }
    }
    return extents;
}

bool blend_prepare(Run *run, Arena *arena, const Dataset *data, const Settings *settings, Plan *plan) {
    Scaling *scaling = &plan->scaling;
    if (!drop_rare_features(arena, settings->blend, plan))
        return run_out_of_memory(run);
    if (!scaling_fit(run, arena, scaling->kind, plan->schema, plan->rows, plan->count, scaling))
        return false;
    const Extent *extents =
        scaling->kind == SCALING_RANGE ? blended_extents(arena, &scaling->features, plan, settings->blend) : NULL;
    for (size_t slot = 0; extents && slot < scaling->features.count; slot++) {
        double spread = extents[slot].greatest / 2 - extents[slot].least / 2;
        scaling->centres[slot] = extents[slot].greatest / 2 + extents[slot].least / 2;
        scaling->spreads[slot] = spread > 0 ? spread : 1;
    }
    return run_granted(run, arena) && plan_scale(run, arena, data, settings, plan);
}

static void blend_field(const Features *present, const Extent *extents, Field *field) {
    size_t kept = 0;
    for (size_t i = 0; i < field_width(field); i++) {
        int32_t slot = features_slot(present, (int32_t)(field->first + i) + 1);
        if (field->role == ROLE_CATEGORY && slot >= 0)
            field->categories[kept++] = field->categories[i];
        if (field->role == ROLE_NUMBER) {
            field->mean = slot >= 0 ? field->mean : 0;
            field->least = slot >= 0 ? extents[slot].least : 0;
            field->greatest = slot >= 0 ? extents[slot].greatest : 0;
        }
    }
    field->n_categories = kept;
    if (field->role == ROLE_CATEGORY && kept == 0)
        field->role = ROLE_IGNORED;
}

bool blend_layout(Run *run, Arena *arena, const Plan *plan, size_t least, Model *model) {
    if (!model->schema)
        return true;
    Features present;
    const Extent *extents = features_of_rows(&present, arena, plan->rows, plan->count)
                                ? blended_extents(arena, &present, plan, least)
                                : NULL;
    Schema *schema = schema_copy(&model->arena, model->schema);
    if (!extents || !schema)
        return run_out_of_memory(run);
    for (size_t c = 0; c < schema->count; c++)
        blend_field(&present, extents, &schema->fields[c]);
    return (schema_finish(schema, &model->arena) && model_translate(&model->arena, schema, model)) ||
           run_out_of_memory(run);
}
