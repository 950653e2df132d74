#include "transfer/measure/feature_stats.h"

#include "base/ranking.h"

#include <math.h>
#include <stdlib.h>

bool feature_stats_measure(Arena *arena, const Row *rows, size_t count, FeatureStats *stats) {
    stats->count = count;
    stats->moments = moments_of_rows(arena, &stats->features, rows, count);
    return stats->moments != NULL;
}

/* Goes through the features of either side. */
typedef struct {
    const FeatureStats *stats[2];
    size_t next[2];
    int32_t index;
    Moment moments[2];
} Walk;

static bool walk_on(Walk *walk) {
    int64_t indices[2];
    for (size_t side = 0; side < 2; side++) {
        const Features *features = &walk->stats[side]->features;
        indices[side] = walk->next[side] < features->count ? features->indices[walk->next[side]] : INT64_MAX;
    }
    int64_t index = indices[0] < indices[1] ? indices[0] : indices[1];
    if (index == INT64_MAX)
        return false;
    walk->index = (int32_t)index;
    for (size_t side = 0; side < 2; side++)
        walk->moments[side] = indices[side] == index ? walk->stats[side]->moments[walk->next[side]++] : (Moment){0};
    return true;
}

static double squared_gap(const Walk *walk) {
    double gap = walk->moments[0].mean - walk->moments[1].mean;
    return gap * gap;
}

double gaussian_divergence(const FeatureStats *a, const FeatureStats *b) {
    double freedom = (double)(a->count + b->count) - 2, noise = 1 / (double)a->count + 1 / (double)b->count;
    double varying = 0, total = 0, sum = 0;
    for (Walk walk = {.stats = {a, b}}; walk_on(&walk);) {
        double squares = walk.moments[0].squares + walk.moments[1].squares;
        varying += squares != 0;
        total += squares;
    }
    if (varying == 0)
        return 0;
    for (Walk walk = {.stats = {a, b}}; walk_on(&walk);) {
        double variance = (walk.moments[0].squares + walk.moments[1].squares) / freedom;
        if (variance != 0)
            sum += (squared_gap(&walk) - variance * noise) / (2 * (0.9 * variance + 0.1 * total / freedom / varying));
    }
    return isnan(sum) ? (double)INFINITY : fmax(0, sum / varying);
}

bool best_fisher_features(Arena *arena, const FeatureStats *a, const FeatureStats *b, size_t most, Features *best) {
    size_t room = a->features.count + b->features.count, count = 0;
    Ranked *scored = arena_buffer(arena, room, sizeof *scored);
    int32_t *indices = arena_buffer(arena, room, sizeof *indices);
    if (arena->failed)
        return false;
    for (Walk walk = {.stats = {a, b}}; walk_on(&walk);) {
        double score = squared_gap(&walk) /
                       (walk.moments[0].squares / (double)a->count + walk.moments[1].squares / (double)b->count);
        scored[count++] = (Ranked){isnan(score) ? 0 : score, (size_t)walk.index};
    }
    ranking_sort(scored, count);
    count = smaller_size(count, most);
    for (size_t i = 0; i < count; i++)
        indices[i] = (int32_t)scored[i].index;
    qsort(indices, count, sizeof *indices, compare_int32);
    return features_of_indices(best, arena, indices, count);
}
