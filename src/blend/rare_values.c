#include "blend/rare_values.h"

#include "data/holders.h"
#include "data/moments.h"
#include "model/model_holders.h"

#include <math.h>

/* ---- Rare features ---- */

/* Sources may have seen the same rows as the data, or as each other, so the counts do not add up. */
static void take_greater(const Row *theirs, const Holders *holders) {
    for (size_t entry = 0; entry < theirs->count; entry++) {
        int32_t slot = features_slot(&holders->features, row_index(theirs, entry));
        if (slot >= 0)
            holders->counts[slot] = fmax(holders->counts[slot], row_value(theirs, entry));
    }
}

/* A column's name, or its mean and spread, would say more than a feature's part in a mean does. Data that has neither
 * is mostly text, where rare words count for much. */
static size_t least_holders(const Blending *blending, const Model *model) {
    bool has_figures = model->schema || blending->plan->scaling.features.count > 0;
    for (size_t t = 0; t < model->n_terms; t++)
        has_figures |= model->terms[t].scaling.features.count > 0;
    return has_figures ? blending->least : larger_size(2, divide_up(blending->least, 2));
}

bool rarities_find(Run *run, Arena *arena, const Blending *blending, const Model *model, Rarities *rare) {
    const Plan *plan = blending->plan;
    const Schema *schema = model->schema;
    Holders holders;
    Row *own = arena_buffer(arena, plan->count, sizeof *own);
    size_t n_seen = plan->count;
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        n_seen += blending->sources[s].count;
    Row *seen = arena_buffer(arena, n_seen, sizeof *seen);
    if (arena->failed)
        return run_out_of_memory(run);
    memcpy(seen, plan->rows, plan->count * sizeof *seen);
    for (size_t s = 0, place = plan->count; s < model->provenance.n_sources; s++)
        for (size_t r = 0; r < blending->sources[s].count; r++)
            seen[place++] = blending->sources[s].rows[r];
    if (!model_list_features(arena, model, seen, n_seen, &holders.features) ||
        !holders_count(arena, schema, own, plan_own_rows(plan, plan->rows, own), &holders))
        return run_out_of_memory(run);
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        take_greater(&blending->sources[s].holders, &holders);

    /* In a column that only a source had, the rows' usual value is that source's mean. */
    size_t last_given = schema && schema->n_given < schema->count ? schema->fields[schema->n_given].first : SIZE_MAX;
    double least = (double)least_holders(blending, model);
    int32_t *indices = arena_buffer(arena, holders.features.count, sizeof *indices);
    RowWriter usual = row_writer(arena, holders.features.count);
    size_t count = 0;
    for (size_t slot = 0; !arena->failed && slot < holders.features.count; slot++) {
        int32_t index = holders.features.indices[slot];
        if (holders.counts[slot] < least) {
            indices[count++] = index;
            row_put(&usual, index, (size_t)index <= last_given ? holders.usual[slot] : 0);
        }
    }
    if (arena->failed || !features_of_indices(&rare->features, arena, indices, count))
        return run_out_of_memory(run);
    rare->usual = row_finish(&usual);
    return true;
}

static bool is_rare(const Rarities *rare, int32_t index) {
    return rare->features.count > 0 && features_slot(&rare->features, index) >= 0;
}

/* Goes through a row and the values that it should have. */
static RowPair beside_usual(const Rarities *rare, const Row *row) {
    static const Row NONE = {0};
    return (RowPair){row, row->nature.is_weights ? &NONE : &rare->usual};
}

static bool shows_rarity(const Rarities *rare, const Row *row) {
    for (RowPair pair = beside_usual(rare, row); rare->features.count > 0 && row_pair_next(&pair);)
        if (pair.in_a != pair.in_b && is_rare(rare, pair.index))
            return true;
    return false;
}

Row *rarities_hide(Arena *arena, const Rarities *rare, const Row *rows, size_t count) {
    Row *hidden = arena_copy(arena, rows, count, sizeof *rows);
    size_t *changed = arena_buffer(arena, count, sizeof *changed), n_changed = 0, entries = 0;
    for (size_t r = 0; !arena->failed && r < count; r++) {
        if (shows_rarity(rare, &rows[r])) {
            changed[n_changed++] = r;
            entries += (size_t)rows[r].count + rare->usual.count;
        }
    }
    RowWriter writer = row_writer(arena, entries);
    for (size_t i = 0; !arena->failed && i < n_changed; i++) {
        const Row *row = &rows[changed[i]];
        for (RowPair pair = beside_usual(rare, row); row_pair_next(&pair);)
            row_put(&writer, pair.index, is_rare(rare, pair.index) ? pair.in_b : pair.in_a);
        hidden[changed[i]] = row_finish(&writer);
        hidden[changed[i]].nature = row->nature;
    }
    return arena->failed ? NULL : hidden;
}

bool rarities_hide_in_scaling(Arena *arena, const Rarities *rare, Scaling *scaling) {
    Scaling old = *scaling;
    if (!scaling_copy(arena, &old, scaling))
        return false;
    size_t kept = 0;
    for (size_t slot = 0; slot < old.features.count; slot++) {
        scaling->features.indices[kept] = old.features.indices[slot];
        scaling->centres[kept] = old.centres[slot];
        scaling->spreads[kept] = old.spreads[slot];
        if (scaling->ramps)
            scaling->ramps[kept] = scaling->ramps[slot];
        kept += !is_rare(rare, old.features.indices[slot]);
    }
    return features_of_indices(&scaling->features, arena, scaling->features.indices, kept);
}

/* ---- Extremes ---- */

typedef struct {
    double value;
    size_t group; /* SIZE_MAX for a row that is in none */
} Extreme;

/* `top` holds the greatest so far, falling, and at most one of each group. */
static void keep_if_top(Extreme *top, size_t count, Extreme next) {
    size_t place = 0;
    if (!(next.value > top[count - 1].value))
        return;
    while (place + 1 < count && (next.group == SIZE_MAX || top[place].group != next.group))
        place++;
    if (!(next.value > top[place].value))
        return;
    for (; place > 0 && top[place - 1].value < next.value; place--)
        top[place] = top[place - 1];
    top[place] = next;
}

static double mean_of_top(Extreme *top, size_t count, size_t zeros) {
    double sum = 0;
    for (size_t i = 0; i < smaller_size(count, zeros); i++)
        keep_if_top(top, count, (Extreme){0, SIZE_MAX});
    while (count > 1 && isinf(top[count - 1].value)) /* there are fewer groups */
        count--;
    for (size_t i = 0; i < count; i++)
        sum += top[i].value / (double)count;
    return sum;
}

/* The means of each feature's `least` least and greatest values. `grouped` is NULL, or the plan of these rows. NULL if
 * memory fails. */
static Extent *blended_extents(Arena *arena, const Features *features, const Row *rows, size_t count, size_t least,
                               const Plan *grouped) {
    least = larger_size(1, smaller_size(least, count));
    Extent *extents = arena_array(arena, features->count, sizeof *extents);
    size_t *stored = arena_array(arena, features->count, sizeof *stored);
    Extreme *tops = arena_buffer(arena, 2 * features->count, least * sizeof *tops); /* of x, and then of -x */
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < 2 * features->count * least; i++)
        tops[i] = (Extreme){-INFINITY, SIZE_MAX};
    for (size_t r = 0; r < count; r++) {
        size_t group = grouped && grouped->origins[r] != SIZE_MAX ? plan_group(grouped, r) : SIZE_MAX;
        for (size_t entry = 0; entry < rows[r].count; entry++) {
            int32_t slot = features_slot(features, row_index(&rows[r], entry));
            if (slot < 0)
                continue;
            stored[slot]++;
            keep_if_top(tops + 2 * (size_t)slot * least, least, (Extreme){row_value(&rows[r], entry), group});
            keep_if_top(tops + (2 * (size_t)slot + 1) * least, least, (Extreme){-row_value(&rows[r], entry), group});
        }
    }
    for (size_t slot = 0; slot < features->count; slot++) {
        extents[slot].greatest = mean_of_top(tops + 2 * slot * least, least, count - stored[slot]);
        extents[slot].least = 0 - mean_of_top(tops + (2 * slot + 1) * least, least, count - stored[slot]);
    }
    return extents;
}

bool blend_ranges(Arena *arena, const Blending *blending, const Row *rows, size_t count, Scaling *scaling) {
    bool is_safe = scaling->kind != SCALING_RANGE || blending->least < 2;
    for (size_t s = 0; s < blending->plan->provenance.n_sources; s++)
        is_safe |= blending->sources[s].scaling && scaling_equal(blending->sources[s].scaling, scaling);
    if (is_safe)
        return true;
    Scaling old = *scaling;
    const Extent *extents = blended_extents(arena, &old.features, rows, count,
                                            larger_size(2, smaller_size(blending->least, count / 2)), NULL);
    if (!extents || !scaling_copy(arena, &old, scaling))
        return false;
    for (size_t slot = 0; slot < scaling->features.count; slot++) {
        double spread = extents[slot].greatest / 2 - extents[slot].least / 2;
        scaling->centres[slot] = extents[slot].greatest / 2 + extents[slot].least / 2;
        scaling->spreads[slot] = spread > 0 ? spread : exp2(round(log2(old.spreads[slot])));
    }
    return true;
}

/* ---- The table ---- */

typedef struct {
    const Rarities *rare;
    Features present;
    const Extent *single, *blended; /* of the plan's rows */
    bool trusts_wider;              /* an end beyond all those rows is from a blended source */
    bool is_tiny;                   /* with the weights, two rows' mean would give them both */
} ColumnBlend;

static void blend_number(const ColumnBlend *columns, Field *field) {
    int32_t index = (int32_t)field->first + 1, slot = features_slot(&columns->present, index);
    Extent single = slot >= 0 ? columns->single[slot] : (Extent){0},
           blended = slot >= 0 ? columns->blended[slot] : single;
    field->least = columns->trusts_wider && field->least < single.least ? field->least : blended.least;
    field->greatest = columns->trusts_wider && field->greatest > single.greatest ? field->greatest : blended.greatest;
    if (is_rare(columns->rare, index))
        field->mean = field->least = field->greatest = row_lookup(&columns->rare->usual, index);
    if (columns->is_tiny && field->mean != 0) {
        double unit = pow(10, floor(log10(fabs(field->mean))));
        field->mean = field->least = field->greatest = unit * round(field->mean / unit);
    }
}

/* Returns how many it drops. */
static size_t blend_categories(const ColumnBlend *columns, Field *field) {
    size_t count = field->n_categories;
    field->n_categories = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_rare(columns->rare, (int32_t)(field->first + i) + 1))
            field->categories[field->n_categories++] = field->categories[i];
    field->role = field->n_categories > 0 ? ROLE_CATEGORY : ROLE_EMPTY;
    return count - field->n_categories;
}

bool blend_layout(Run *run, Arena *arena, const Blending *blending, const Rarities *rare, Model *model) {
    if (blending->least < 2 || !model->schema)
        return true;
    const Plan *plan = blending->plan;
    ColumnBlend columns = {rare, .is_tiny = plan->count < 3};
    bool all_blended = true;
    for (size_t s = 0; s < model->provenance.n_sources; s++) {
        const Contribution *source = &blending->sources[s];
        all_blended &= source->scaling || source->holders.count == 0;
        columns.trusts_wider |= source->scaling != NULL;
        columns.is_tiny &= source->holders.count == 0;
    }
    columns.trusts_wider &= all_blended;
    Schema *schema = schema_copy(&model->arena, model->schema);
    if (!schema || !features_of_rows(&columns.present, arena, plan->rows, plan->count) ||
        !(columns.single = extents_measure(arena, &columns.present, plan->rows, plan->count)) ||
        !(columns.blended = blended_extents(arena, &columns.present, plan->rows, plan->count, blending->least,
                                            plan_has_groups(plan) ? plan : NULL)))
        return run_out_of_memory(run);
    size_t dropped = 0;
    for (Field *field = schema->fields; field < schema->fields + schema->count; field++) {
        if (field->role == ROLE_NUMBER && field->score == SCORE_NONE)
            blend_number(&columns, field);
        else if (field->role == ROLE_NUMBER)
            field->least = field->greatest = field->mean;
        else if (field->role == ROLE_CATEGORY)
            dropped += blend_categories(&columns, field);
    }
    if (dropped > 0)
        run_say(run, ACCGEN_EVENT_NOTE,
                "the model leaves out %zu categories that fewer than %zu rows have; --blend 0 keeps them", dropped,
                blending->least);
    return (schema_finish(schema, &model->arena) && model_translate(&model->arena, schema, model)) ||
           run_out_of_memory(run);
}
