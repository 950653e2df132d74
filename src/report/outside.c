#include "report/outside.h"

#include "report/estimates.h"

#include <math.h>

/* A share must pass its limit by this many standard errors. */
static const double SURE = 2.6;
static const double MOST_ENRICHED = 4, LEAST_CHANGE = 0.1;
/* In spreads from the training mean, and the shares of rows that may lie there. */
static const double BEYOND = 3, MOST_BEYOND = 0.25, EXTREME = 12, MOST_EXTREME = 0.01;
/* A part is at most so wide beside the whole, or leaves this share of a column's old values behind. */
static const double NARROWER = 0.9, LEAST_VACATED = 0.15;
/* In spreads. A column that moves so far and is no narrower has an offset. */
static const double LEAST_OFFSET = 1.2;

static bool is_surely_above(double share, size_t count, double limit) {
    return estimate_share(share, (double)count, SURE).low > limit;
}

static double share_unseen(const Field *field, const Dataset *rows) {
    double unseen = 0;
    for (const Row *row = rows->rows; row < rows->rows + rows->count; row++) {
        bool is_seen = false;
        for (size_t entry = 0; !is_seen && entry < row->count; entry++)
            is_seen =
                (size_t)row_index(row, entry) - 1 - field->first < field->n_categories && row_value(row, entry) != 0;
        unseen += !is_seen;
    }
    return unseen / (double)rows->count;
}

static void note_change(Outside *outside, CellChange change, size_t count) {
    bool has_risen = is_surely_above(change.now, count, change.before + LEAST_CHANGE);
    change.is_outside = has_risen && is_surely_above(change.now, count, MOST_ENRICHED * change.before + LEAST_CHANGE);
    if (has_risen || (change.is_of_gaps && is_surely_above(1 - change.now, count, 1 - change.before + LEAST_CHANGE)))
        outside->changes[outside->n_changes++] = change;
    outside->has_new_cells |= change.is_outside;
}

/* The categories' shares leave out those that were too rare to keep. */
static void compare_cells(const Schema *schema, const Dataset *rows, const Schema *read, Outside *outside) {
    for (size_t c = 0; c < schema->n_given; c++) {
        const Field *field = &schema->fields[c], *now = read ? schema_counterpart(schema, c, read) : NULL;
        if (field_width(field) > 0 && schema->knows_gaps && now && read->knows_gaps)
            note_change(outside, (CellChange){field, true, field->gap_share, now->gap_share}, rows->count);
        double unlisted = 1;
        for (size_t i = 0; field->role == ROLE_CATEGORY && i < field->n_categories; i++)
            unlisted -= field->categories[i].share;
        if (field->role == ROLE_CATEGORY && unlisted < 1)
            note_change(outside, (CellChange){field, false, fmax(0, unlisted), share_unseen(field, rows)}, rows->count);
    }
}

/* Where a feature's values are known to lie, beside its mean and spread. */
static Extent *known_ranges(Arena *arena, const Model *model) {
    const Profile *profile = &model->profile;
    Extent *ranges = arena_buffer(arena, profile->features.count, sizeof *ranges);
    for (size_t slot = 0; ranges && slot < profile->features.count; slot++) {
        const ColumnProfile *column = &profile->columns[slot];
        bool is_mostly_zero =
            column->mean >= 0 && column->spread > 2 * column->mean; /* its other values may all be far */
        ranges[slot] = (Extent){
            .least = column->mean,
            .greatest = is_mostly_zero ? 1.5 * (column->mean + pow(column->spread, 2) / column->mean) : column->mean};
    }
    for (size_t slot = 0; ranges && slot < profile->features.count; slot++) {
        TableFeature feature = schema_feature(model->schema, profile->features.indices[slot]);
        if (feature_is_indicator(feature))
            ranges[slot] = (Extent){.least = 0, .greatest = 1};
        else if (feature.field)
            ranges[slot] = (Extent){.least = feature.field->least, .greatest = feature.field->greatest};
    }
    return ranges;
}

static void count_far_values(const Profile *profile, const Extent *ranges, const Row *row, double *beyond,
                             double *extreme) {
    static const double ONE = 1;
    const Row listed = {&ONE, profile->features.indices, 0, (uint32_t)profile->features.count};
    size_t slot = 0;
    for (RowPair pair = {row, &listed}; row_pair_next(&pair); slot += pair.in_b != 0) {
        if (pair.in_b == 0 || (pair.in_a >= ranges[slot].least && pair.in_a <= ranges[slot].greatest))
            continue;
        const ColumnProfile *column = &profile->columns[slot];
        double spreads = fabs(pair.in_a - column->mean) / (column->spread + 1e-6 * fabs(column->mean));
        beyond[slot] += spreads > BEYOND;
        extreme[slot] += spreads > EXTREME;
    }
}

/* Among many features, some value of a row is often extreme by chance. So one feature must have enough of them. */
static void compare_values(Arena *arena, const Model *model, const Dataset *rows, Outside *outside) {
    const Profile *profile = &model->profile;
    const Extent *ranges = known_ranges(arena, model);
    size_t count = profile->features.count;
    double *beyond = arena_array(arena, 2 * count, sizeof *beyond), *extreme = beyond + count;
    for (size_t r = 0; !arena->failed && r < rows->count; r++)
        count_far_values(profile, ranges, &rows->rows[r], beyond, extreme);
    for (size_t slot = 0; !arena->failed && slot < count; slot++) {
        if (beyond[slot] / (double)rows->count > outside->beyond_share) {
            outside->beyond_share = beyond[slot] / (double)rows->count;
            outside->beyond_index = profile->features.indices[slot];
        }
        if (extreme[slot] / (double)rows->count > outside->extreme_share) {
            outside->extreme_share = extreme[slot] / (double)rows->count;
            outside->extreme_index = profile->features.indices[slot];
        }
    }
    double by_chance = profile->n_rows ? 2 / (double)profile->n_rows : 0; /* beyond all of so few training rows */
    outside->is_beyond = is_surely_above(outside->beyond_share, rows->count, MOST_BEYOND + by_chance);
    outside->has_extremes = is_surely_above(outside->extreme_share, rows->count, MOST_EXTREME + by_chance);
}

/* Choosing a part makes the columns that it moves narrower. Another site's columns move and stay as wide. One column
 * alone may be a rare flag, which gets wider as it gets commoner. */
static bool is_displaced(const Drift *drift) {
    double widths = 0, weights = 0, vacated = 0;
    for (const ColumnDrift *column = drift->columns; column < drift->columns + drift->n_columns; column++) {
        if (!column->has_moved || !(column->spread_before > 0))
            continue;
        double move = fabs(column->mean - column->mean_before) / column->spread_before;
        double width = column->spread / column->spread_before;
        if (drift->n_moved == 1)
            return move > LEAST_OFFSET && width > NARROWER;
        widths += move * move * width;
        weights += move * move;
        vacated = fmax(vacated, move > LEAST_OFFSET && width > NARROWER ? 0 : column->vacated);
    }
    return widths > NARROWER * weights && vacated < LEAST_VACATED;
}

/* A part of the training rows may hold many of their novel ones, but then a column shows which part it is. The limit
 * of novel rows comes from a sample too. */
static bool has_novel_rows(const Profile *profile, const Drift *drift, size_t count) {
    static const double NOVEL = 0.1, LEAST_EXCESS = 0.03;
    double error = sqrt(NOVEL * (1 - NOVEL) / (double)profile->n_distances +
                        drift->novel_share * (1 - drift->novel_share) / (double)count);
    return !drift->from_vectors && drift->n_moved == 0 && drift->novel_share > NOVEL + LEAST_EXCESS + SURE * error;
}

bool outside_measure(Run *run, Arena *arena, const Model *model, const Dataset *rows, const Schema *read,
                     const Drift *drift, Outside *outside) {
    *outside =
        (Outside){.changes = arena_buffer(arena, model->schema ? 2 * model->schema->count : 0, sizeof(CellChange))};
    if (model->schema && !arena->failed)
        compare_cells(model->schema, rows, read, outside);
    compare_values(arena, model, rows, outside);
    outside->is_displaced = drift->from_vectors ? drift->n_moved > 0 : is_displaced(drift);
    outside->has_novel_rows = has_novel_rows(&model->profile, drift, rows->count);
    outside->is_far = drift->is_farther;
    outside->is_far |= is_surely_above(drift->remote_share, rows->count, 2 * MOST_EXTREME);
    return run_granted(run, arena);
}
