#include "model/reference.h"

#include "base/random.h"
#include "kernel/distances.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ANCHORS = 96, MOST_PROFILED = 300, MOST_DISTANCES = 96 };

bool reference_has_anchors(const Model *model) {
    return model->terms->count > 1 && !model->terms->holds_weights && model->terms->kernel.kind != KERNEL_PRECOMPUTED;
}

static double nearest(const Row *row, const Row *anchors, const double *squares, size_t count, bool skips_self) {
    size_t best = 0;
    for (size_t a = 1; a < count; a++)
        best = squares[a] < squares[best] ? a : best;
    bool is_self = skips_self && row_squared_distance(row, &anchors[best]) == 0;
    double least = is_self ? INFINITY : squares[best];
    for (size_t a = 0; is_self && a < count; a++)
        least = a != best && squares[a] < least ? squares[a] : least;
    return sqrt(least);
}

bool reference_distances(Run *run, const Model *model, const Row *rows, size_t count, bool skips_self,
                         double *distances) {
    Arena arena = {0};
    const Term *term = model->terms;
    size_t n_anchors = smaller_size(term->count, MOST_ANCHORS);
    Row *chosen = arena_buffer(&arena, n_anchors, sizeof *chosen);
    double *squares = arena_buffer(&arena, count, n_anchors * sizeof *squares);
    for (size_t a = 0; chosen && a < n_anchors; a++) /* saved distances rest on this choice, so it never changes */
        chosen[a] = term->vectors[a * term->count / n_anchors];
    const Row *anchors =
        run_granted(run, &arena) ? scaling_apply(run, &arena, &term->scaling, true, chosen, n_anchors) : NULL;
    const Row *scaled = anchors ? scaling_apply(run, &arena, &term->scaling, true, rows, count) : NULL;
    bool ok = scaled && squared_distances(run, scaled, count, anchors, n_anchors, squares);
    for (size_t r = 0; ok && r < count; r++)
        distances[r] = nearest(&scaled[r], anchors, squares + r * n_anchors, n_anchors, skips_self);
    arena_free(&arena);
    return ok;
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
    if (!profile_columns(arena, sample, n_sampled, profile))
        return run_out_of_memory(run);
    if (!reference_has_anchors(model) || model_raw_rows(model) == 0)
        return true;
    profile->n_distances = n_distances;
    profile->distances = arena_buffer(arena, n_distances, sizeof(double));
    if (!run_granted(run, arena) || !reference_distances(run, model, fewer, n_distances, true, profile->distances))
        return false;
    qsort(profile->distances, n_distances, sizeof(double), compare_doubles);
    return true;
}
