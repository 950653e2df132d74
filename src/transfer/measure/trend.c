#include "transfer/measure/trend.h"

#include "base/dense.h"
#include "predict/predictor.h"

#include <math.h>

/* Each feature costs two predictions from each source. */
enum { MOST_FEATURES = 512 };
/* A source with less than this part of the greatest weight is not asked. */
static const double LEAST_WEIGHT = 0.02;

static double spread_of(const Trend *trend, size_t slot) {
    return sqrt(trend->moments[slot].squares / (double)trend->count);
}

/* The rows' mean, moved by one standard deviation up and then down along each feature. */
static Row *probes_of(Arena *arena, const Trend *trend) {
    size_t depth = trend->features.count;
    Row *probes = arena_buffer(arena, 2 * depth, sizeof *probes);
    RowWriter writer = row_writer(arena, 2 * depth * depth);
    for (size_t probe = 0; !arena->failed && probe < 2 * depth; probe++) {
        double move = (probe % 2 ? -1 : 1) * spread_of(trend, probe / 2);
        for (size_t slot = 0; slot < depth; slot++)
            row_put(&writer, trend->features.indices[slot], trend->moments[slot].mean + (slot == probe / 2 ? move : 0));
        probes[probe] = row_finish(&writer);
    }
    return probes;
}

static bool measure_slopes(Run *run, const Source *sources, const double *weights, size_t n_sources,
                           const Trend *trend) {
    Arena arena = {0};
    size_t depth = trend->features.count;
    const Row *probes = probes_of(&arena, trend);
    double *values = arena_array(&arena, 2 * depth, sizeof *values), greatest = 0;
    for (size_t s = 0; s < n_sources; s++)
        greatest = fmax(greatest, weights[s]);
    for (size_t s = 0; run_granted(run, &arena) && run_ok(run) && s < n_sources; s++)
        if (weights[s] > LEAST_WEIGHT * greatest)
            source_add_values(run, &sources[s], probes, 2 * depth, weights[s], values);
    for (size_t slot = 0; run_granted(run, &arena) && slot < depth; slot++)
        trend->slopes[slot] =
            spread_of(trend, slot) > 0 ? (values[2 * slot] - values[2 * slot + 1]) / spread_of(trend, slot) : 0;
    arena_free(&arena);
    return run_ok(run);
}

bool trend_measure(Run *run, Arena *arena, const Row *rows, size_t count, const Source *sources, const double *weights,
                   size_t n_sources, Trend *result) {
    Trend trend = {count};
    *result = (Trend){0};
    trend.moments = moments_of_rows(arena, &trend.features, rows, count);
    size_t depth = trend.features.count;
    if (!run_granted(run, arena) || depth == 0 || depth > MOST_FEATURES)
        return run_ok(run);
    trend.slopes = arena_buffer(arena, depth, sizeof *trend.slopes);
    trend.sloped = arena_buffer(arena, count * depth, sizeof *trend.sloped);
    if (!run_granted(run, arena) || !measure_slopes(run, sources, weights, n_sources, &trend))
        return false;
    double length = 0;
    for (size_t slot = 0; slot < depth; slot++)
        length = hypot(length, trend.slopes[slot] * spread_of(&trend, slot));
    if (!isnormal(length))
        return true;
    for (size_t slot = 0; slot < depth; slot++) {
        trend.slopes[slot] /= length;
        for (size_t row = 0; row < count; row++)
            trend.sloped[row * depth + slot] =
                trend.slopes[slot] * (row_lookup(&rows[row], trend.features.indices[slot]) - trend.moments[slot].mean);
    }
    *result = trend;
    return true;
}

double trend_kernel(const Trend *trend, size_t row, size_t other_row) {
    size_t depth = trend->features.count;
    return depth ? dense_dot(trend->sloped + row * depth, trend->sloped + other_row * depth, depth) : 0;
}

bool trend_weights(Arena *arena, const Trend *trend, const double *coefficients, Row *weights, double *offset) {
    size_t depth = trend->features.count;
    RowWriter writer = row_writer(arena, depth);
    *offset = 0;
    for (size_t slot = 0; !arena->failed && slot < depth; slot++) {
        double weight = 0;
        for (size_t row = 0; row < trend->count; row++)
            weight += coefficients[row] * trend->sloped[row * depth + slot] * trend->slopes[slot];
        row_put(&writer, trend->features.indices[slot], weight);
        *offset += weight * trend->moments[slot].mean;
    }
    if (arena->failed)
        return false;
    *weights = row_finish(&writer);
    weights->nature.is_weights = true;
    return true;
}
