#include "data/scaling.h"

#include "data/moments.h"

#include <math.h>

const char *const SCALING_NAMES[] = {"none",  "range", "standard", "log", "unit", "log_probability",
                                     "logit", "ramps", NULL};

/* Centring may fill in this many zeros, or 20 for each stored value if that is more. */
enum { MAX_FILLED_IN = 1 << 27 };

static bool is_per_feature(ScalingKind kind) {
    return kind != SCALING_NONE && kind != SCALING_UNIT;
}

double signed_log(double value) {
    return copysign(log1p(fabs(value)), value);
}

double scaling_transform(ScalingKind kind, double value) {
    if (kind != SCALING_LOG_PROBABILITY && kind != SCALING_LOGIT)
        return kind == SCALING_LOG ? signed_log(value) : value;
    double logarithm = log(fmax(value, LEAST_SCORE));
    return kind == SCALING_LOGIT ? logarithm - log(fmax(1 - value, LEAST_SCORE)) : logarithm;
}

static const Row *take_logs(Arena *arena, const Row *rows, size_t count) {
    Row *logs = arena_buffer(arena, count, sizeof *logs);
    RowWriter writer = row_writer(arena, rows_entries(rows, count));
    for (size_t r = 0; r < count && !arena->failed; r++) {
        for (size_t entry = 0; entry < rows[r].count; entry++)
            row_put(&writer, row_index(&rows[r], entry), signed_log(row_value(&rows[r], entry)));
        logs[r] = row_finish(&writer);
    }
    return logs;
}

static bool measure(Arena *scratch, const Features *features, const Row *rows, size_t count, Scaling *scaling) {
    if (scaling->kind == SCALING_RANGE) {
        const Extent *extents = extents_measure(scratch, features, rows, count);
        for (size_t slot = 0; extents && slot < features->count; slot++) {
            scaling->centres[slot] = extents[slot].greatest / 2 + extents[slot].least / 2;
            scaling->spreads[slot] = extents[slot].greatest / 2 - extents[slot].least / 2;
        }
        return extents != NULL;
    }
    if (scaling->kind == SCALING_LOG)
        rows = take_logs(scratch, rows, count);
    Moment *moments = arena_buffer(scratch, features->count, sizeof *moments);
    if (scratch->failed)
        return false;
    moments_measure(moments, features, rows, count);
    for (size_t slot = 0; slot < features->count; slot++) {
        scaling->centres[slot] = moments[slot].mean;
        scaling->spreads[slot] = sqrt(moments[slot].squares / (double)count);
    }
    return true;
}

static bool keep_varying(Run *run, Arena *arena, const Features *features, Scaling *scaling) {
    size_t kept = 0;
    for (size_t slot = 0; slot < features->count; slot++) {
        if (!isfinite(scaling->spreads[slot]))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "feature %d is too large to standardise; try the scaling 'log'",
                            features->indices[slot]);
        if (scaling->spreads[slot] > 0) {
            features->indices[kept] = features->indices[slot];
            scaling->centres[kept] = scaling->centres[slot];
            scaling->spreads[kept++] = scaling->spreads[slot];
        }
    }
    return features_of_indices(&scaling->features, arena, features->indices, kept) || run_out_of_memory(run);
}

/* Over its own spread, a rare category would be far larger than any number. */
static void keep_unit_of_categories(const Schema *schema, const Features *features, Scaling *scaling) {
    for (size_t slot = 0; slot < features->count; slot++)
        if (feature_is_indicator(schema_feature(schema, features->indices[slot])) && scaling->spreads[slot] > 0)
            scaling->spreads[slot] = scaling->kind == SCALING_LOG ? signed_log(1) : 1;
}

bool scaling_fit(Run *run, Arena *arena, ScalingKind kind, const Schema *schema, const Row *rows, size_t count,
                 Scaling *scaling) {
    *scaling = (Scaling){.kind = kind};
    if (!is_per_feature(kind))
        return true;
    Features features;
    if (!features_of_rows(&features, arena, rows, count))
        return run_out_of_memory(run);
    scaling->centres = arena_buffer(arena, features.count, sizeof(double));
    scaling->spreads = arena_buffer(arena, features.count, sizeof(double));
    Arena scratch = {0};
    bool measured = !arena->failed && measure(&scratch, &features, rows, count, scaling);
    arena_free(&scratch);
    if (measured && schema && kind != SCALING_RANGE)
        keep_unit_of_categories(schema, &features, scaling);
    return measured ? keep_varying(run, arena, &features, scaling) : run_out_of_memory(run);
}

bool scaling_drop(Arena *arena, const bool *is_dropped, size_t n_features, Scaling *scaling) {
    bool is_none = scaling->kind == SCALING_NONE;
    Scaling kept = {is_none ? SCALING_STANDARD : scaling->kind,
                    {0},
                    arena_buffer(arena, n_features, sizeof(double)),
                    arena_buffer(arena, n_features, sizeof(double))};
    int32_t *indices = arena_buffer(arena, n_features, sizeof *indices);
    size_t count = 0;
    for (size_t feature = 0; !arena->failed && feature < n_features; feature++) {
        int32_t slot = is_none ? 0 : features_slot(&scaling->features, (int32_t)feature + 1);
        indices[count] = (int32_t)feature + 1;
        kept.centres[count] = is_none || slot < 0 ? 0 : scaling->centres[slot];
        kept.spreads[count] = is_none || slot < 0 ? 1 : scaling->spreads[slot];
        count += slot >= 0 && !is_dropped[feature];
    }
    *scaling = kept;
    return !arena->failed && features_of_indices(&scaling->features, arena, indices, count);
}

bool scaling_drop_scores(Run *run, Arena *arena, const Schema *schema, Scaling *scaling) {
    if (!schema_has_scores(schema) || scaling->ramps) /* no ramp is ever given to a score */
        return true;
    if (scaling->kind == SCALING_UNIT)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "the scaling 'unit' cannot leave out columns of scores; choose another");
    bool *is_score = arena_buffer(arena, schema->n_features, sizeof *is_score);
    for (size_t feature = 0; is_score && feature < schema->n_features; feature++)
        is_score[feature] = schema_feature(schema, (int32_t)feature + 1).field->score != SCORE_NONE;
    return (is_score && scaling_drop(arena, is_score, schema->n_features, scaling)) || run_out_of_memory(run);
}

bool scaling_copy(Arena *arena, const Scaling *scaling, Scaling *copy) {
    size_t count = scaling->features.count;
    *copy = (Scaling){.kind = scaling->kind};
    copy->centres = arena_copy(arena, scaling->centres, count, sizeof(double));
    copy->spreads = arena_copy(arena, scaling->spreads, count, sizeof(double));
    copy->ramps = scaling->ramps ? arena_copy(arena, scaling->ramps, count, sizeof(Ramps)) : NULL;
    for (size_t slot = 0; copy->ramps && slot < count; slot++)
        copy->ramps[slot].at = arena_copy(arena, copy->ramps[slot].at, copy->ramps[slot].count, sizeof(Ramp));
    int32_t *indices = arena_copy(arena, scaling->features.indices, count, sizeof *indices);
    return !arena->failed && features_of_indices(&copy->features, arena, indices, count);
}

static bool ramps_equal(const Ramps *a, const Ramps *b) {
    bool equal = a->count == b->count;
    for (size_t j = 0; equal && j < a->count; j++)
        equal = a->at[j].low == b->at[j].low && a->at[j].high == b->at[j].high && a->at[j].factor == b->at[j].factor;
    return equal;
}

bool scaling_equal(const Scaling *a, const Scaling *b) {
    bool equal = a->kind == b->kind && a->features.count == b->features.count;
    for (size_t slot = 0; equal && slot < a->features.count; slot++)
        equal = a->features.indices[slot] == b->features.indices[slot] && a->centres[slot] == b->centres[slot] &&
                a->spreads[slot] == b->spreads[slot] && (!a->ramps || ramps_equal(&a->ramps[slot], &b->ramps[slot]));
    return equal;
}

static void put_unit_row(RowWriter *writer, const Row *row) {
    double largest = 0, squares = 0; /* measured against the largest entry, so that the squares cannot overflow */
    for (size_t entry = 0; entry < row->count; entry++)
        largest = fmax(largest, fabs(row_value(row, entry)));
    if (largest == 0)
        return;
    for (size_t entry = 0; entry < row->count; entry++)
        squares += (row_value(row, entry) / largest) * (row_value(row, entry) / largest);
    for (size_t entry = 0; entry < row->count; entry++)
        row_put(writer, row_index(row, entry), row_value(row, entry) / largest / sqrt(squares));
}

static void put_scaled(RowWriter *writer, const Scaling *scaling, size_t slot, double value, bool centred) {
    value = scaling_transform(scaling->kind, value);
    row_put(writer, scaling->features.indices[slot],
            (centred ? value - scaling->centres[slot] : value) / scaling->spreads[slot]);
}

static void put_scaled_row(RowWriter *writer, const Scaling *scaling, const Row *row, bool centred) {
    bool keeps_zeros = !centred && !scaling_is_of_scores(scaling);
    size_t next = 0;
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        int32_t slot = value == 0 && keeps_zeros ? -1 : features_slot(&scaling->features, row_index(row, entry));
        if (slot < 0)
            continue;
        for (; centred && next < (size_t)slot; next++)
            put_scaled(writer, scaling, next, 0, true);
        put_scaled(writer, scaling, (size_t)slot, value, centred);
        next = (size_t)slot + 1;
    }
    for (; centred && next < scaling->features.count; next++)
        put_scaled(writer, scaling, next, 0, true);
}

static void put_ramps_row(RowWriter *writer, const Scaling *scaling, const Row *row) {
    RowWriter out = *writer;
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        int32_t index = row_index(row, entry), slot = value == 0 ? -1 : features_slot(&scaling->features, index);
        if (slot < 0)
            continue;
        const Ramps *ramps = &scaling->ramps[slot];
        double unit = 1 / scaling->spreads[slot];
        for (size_t j = 0; j < ramps->count; j++) { /* a zero is written over, as no branch on it could be predicted */
            const Ramp *ramp = &ramps->at[j];
            double coded = (ramp_clip(ramp, value) - ramp_clip(ramp, 0)) * unit * ramp->factor;
            out.indices[out.count] = index * MOST_RAMPS + (int32_t)j;
            out.values[out.count] = coded;
            out.count += coded != 0;
        }
    }
    *writer = out;
}

static const Row *apply_ramps(Run *run, Arena *arena, const Scaling *scaling, const Row *rows, size_t count) {
    size_t most = 0, all = 0;
    for (size_t slot = 0; slot < scaling->features.count; slot++) {
        most = larger_size(most, scaling->ramps[slot].count);
        all += scaling->ramps[slot].count;
    }
    Row *scaled = arena_buffer(arena, count, sizeof *scaled);
    RowWriter writer = row_writer(arena, smaller_size(most * rows_entries(rows, count), all * count));
    if (!run_granted(run, arena))
        return NULL;
    for (size_t r = 0; r < count; r++) {
        put_ramps_row(&writer, scaling, &rows[r]);
        scaled[r] = row_finish(&writer);
    }
    return scaled;
}

const Row *scaling_apply(Run *run, Arena *arena, const Scaling *scaling, bool distances_only, const Row *rows,
                         size_t count) {
    if (scaling->kind == SCALING_NONE)
        return rows;
    if (scaling->kind == SCALING_RAMPS)
        return apply_ramps(run, arena, scaling, rows, count);
    bool centred = is_per_feature(scaling->kind) && !distances_only;
    size_t stored = rows_entries(rows, count), entries = centred ? count * scaling->features.count : stored;
    if (entries > larger_size(MAX_FILLED_IN, 20 * stored)) {
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "the scaling '%s' would turn %zu sparse values into %zu; use the RBF kernel or the scaling 'unit'",
                   SCALING_NAMES[scaling->kind], stored, entries);
        return NULL;
    }
    Row *scaled = arena_buffer(arena, count, sizeof *scaled);
    RowWriter writer = row_writer(arena, entries);
    if (!run_granted(run, arena))
        return NULL;
    for (size_t r = 0; r < count; r++) {
        if (scaling->kind == SCALING_UNIT)
            put_unit_row(&writer, &rows[r]);
        else
            put_scaled_row(&writer, scaling, &rows[r], centred);
        scaled[r] = row_finish(&writer);
    }
    return scaled;
}
