#include "model/reference.h"

#include "base/dense.h"
#include "base/random.h"
#include "base/ranking.h"
#include "kernel/distances.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ANCHORS = 96, MOST_PROFILED = 300, MOST_DISTANCES = 96 };

bool reference_has_anchors(const Model *model) {
    return model->terms->count > 1 && !model->terms->holds_weights && model->terms->kernel.kind != KERNEL_PRECOMPUTED;
}

/* Of the two nearest anchors. */
typedef struct {
    double first, second;
    bool is_anchor; /* the row itself */
} Nearest;

static Nearest find_nearest(const Row *row, const Row *anchors, const double *squares, size_t count) {
    size_t best = 0;
    for (size_t a = 1; a < count; a++)
        best = squares[a] < squares[best] ? a : best;
    double second = INFINITY;
    for (size_t a = 0; a < count; a++)
        second = a != best && squares[a] < second ? squares[a] : second;
    return (Nearest){sqrt(squares[best]), sqrt(second), row_squared_distance(row, &anchors[best]) == 0};
}

/* Saved distances rest on this choice, so it never changes. */
static const Row *anchor_at(const Term *term, size_t a) {
    return &term->vectors[a * term->count / smaller_size(term->count, MOST_ANCHORS)];
}

/* NULL on failure. */
static Nearest *measure_nearest(Run *run, Arena *arena, const Term *term, const Row *rows, size_t count) {
    size_t n_anchors = smaller_size(term->count, MOST_ANCHORS);
    Row *chosen = arena_buffer(arena, n_anchors, sizeof *chosen);
    double *squares = arena_buffer(arena, count, n_anchors * sizeof *squares);
    Nearest *nearest = arena_buffer(arena, count, sizeof *nearest);
    for (size_t a = 0; chosen && a < n_anchors; a++)
        chosen[a] = *anchor_at(term, a);
    Scaling scaling = scaling_without_ramps(&term->scaling);
    const Row *anchors = run_granted(run, arena) ? scaling_apply(run, arena, &scaling, true, chosen, n_anchors) : NULL;
    const Row *scaled = anchors ? scaling_apply(run, arena, &scaling, true, rows, count) : NULL;
    if (!scaled || !squared_distances(run, scaled, count, anchors, n_anchors, squares))
        return NULL;
    for (size_t r = 0; r < count; r++)
        nearest[r] = find_nearest(&scaled[r], anchors, squares + r * n_anchors, n_anchors);
    return nearest;
}

bool reference_distances(Run *run, const Model *model, const Row *rows, size_t count, double *distances) {
    Arena arena = {0};
    const Nearest *nearest = measure_nearest(run, &arena, model->terms, rows, count);
    for (size_t r = 0; nearest && r < count; r++)
        distances[r] = nearest[r].first;
    arena_free(&arena);
    return nearest != NULL;
}

/* The share of `n_rows` training rows that are members of an anchor. */
static double share_of_members(const Term *term, size_t n_rows) {
    double in_anchors = 0, in_all = 0;
    for (size_t a = 0; a < smaller_size(term->count, MOST_ANCHORS); a++)
        in_anchors += anchor_at(term, a)->nature.members;
    for (size_t v = 0; v < term->count; v++)
        in_all += term->vectors[v].nature.members;
    return in_anchors / fmax((double)n_rows, in_all);
}

/* A later row is no anchor, and has no part in one. So a training row passes over its own. The members of means are
 * taken to be the rows that lie most plainly nearer to one anchor than to the next. */
static bool measure_own_distances(Run *run, const Term *term, const Row *rows, size_t n_rows, const Profile *profile) {
    Arena arena = {0};
    size_t count = profile->n_distances;
    const Nearest *nearest = measure_nearest(run, &arena, term, rows, count);
    Ranked order[MOST_DISTANCES];
    for (size_t r = 0; nearest && r < count; r++)
        order[r] = (Ranked){nearest[r].second / (nearest[r].first + 1e-300), r};
    ranking_sort(order, nearest ? count : 0);
    double n_members = share_of_members(term, n_rows) * (double)count;
    for (size_t i = 0; nearest && i < count; i++) {
        const Nearest *two = &nearest[order[i].index];
        profile->distances[i] = two->is_anchor || (double)i + 0.5 < n_members ? two->second : two->first;
    }
    arena_free(&arena);
    return nearest != NULL;
}

/* Each run of `least` numbers, or more at the start, becomes its mean. */
static void average_runs(double *numbers, size_t count, size_t least) {
    for (size_t end = count, first; end > 0; end = first) {
        first = end < 2 * least ? 0 : end - least;
        double mean = dense_sum(numbers + first, end - first) / (double)(end - first);
        for (size_t i = first; i < end; i++)
            numbers[i] = mean;
    }
}

static int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

bool reference_measure(Run *run, Arena *arena, const Model *model, const Row *rows, size_t count, Profile *profile) {
    Random random = random_stream(0, STREAM_PROFILE, 0);
    size_t n_sampled = smaller_size(count, MOST_PROFILED), n_distances = smaller_size(n_sampled, MOST_DISTANCES);
    Row sample[MOST_PROFILED], fewer[MOST_DISTANCES];
    for (size_t i = 0; i < n_sampled; i++)
        sample[i] = rows[random_stratified(&random, i, n_sampled, count)];
    for (size_t i = 0; i < n_distances; i++)
        fewer[i] = sample[random_stratified(&random, i, n_distances, n_sampled)];
    if (!profile_columns(arena, sample, n_sampled, model->provenance.blend, profile))
        return run_out_of_memory(run);
    if (!reference_has_anchors(model) || 2 * model->provenance.blend > n_distances)
        return true;
    profile->n_distances = n_distances;
    profile->distances = arena_buffer(arena, n_distances, sizeof(double));
    if (!run_granted(run, arena) || !measure_own_distances(run, model->terms, fewer, count, profile))
        return false;
    qsort(profile->distances, n_distances, sizeof(double), compare_doubles);
    average_runs(profile->distances, n_distances, larger_size(1, model->provenance.blend));
    return true;
}
