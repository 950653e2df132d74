#include "blend/means.h"

#include "data/features.h"

#include <math.h>
#include <stdlib.h>

/* A mean this near to a member, beside its farthest, is that row but for rounding. */
static const double SAME_ROW = 1e-12;
/* A group seeks a neighbour among this many on either side. */
enum { NEAR_GROUPS = 128 };
#define NO_ROW SIZE_MAX

/* Each group is a list of rows. */
typedef struct {
    const Row *rows, *scaled;
    size_t n_groups;
    size_t *firsts, *nexts;
    Features features;
    double *sums;     /* per slot; all 0 between uses */
    int32_t *indices; /* room */
} Lists;

/* The features that the group has, rising. Few are sorted, and many are found faster by going through all. */
static size_t list_indices(const Lists *lists, size_t group, size_t entries) {
    size_t count = 0;
    bool sorts = 16 * entries < lists->features.count;
    for (size_t r = lists->firsts[group]; sorts && r != NO_ROW; r = lists->nexts[r])
        for (size_t entry = 0; entry < lists->rows[r].count; entry++)
            if (row_value(&lists->rows[r], entry) != 0)
                lists->indices[count++] = row_index(&lists->rows[r], entry);
    qsort(lists->indices, count, sizeof(int32_t), compare_int32);
    for (size_t slot = 0; !sorts && slot < lists->features.count; slot++)
        if (lists->sums[slot] != 0)
            lists->indices[count++] = lists->features.indices[slot];
    return count;
}

static Row take_mean(Arena *arena, const Lists *lists, size_t group) {
    size_t members = 0, entries = 0;
    RowNature nature = {0};
    for (size_t r = lists->firsts[group]; r != NO_ROW; r = lists->nexts[r]) {
        const Row *row = &lists->rows[r];
        size_t weight = larger_size(1, row->nature.members);
        features_add_row(&lists->features, row, (double)weight, lists->sums);
        nature.is_guess |= row->nature.is_guess;
        members += weight;
        entries += row->count;
    }
    size_t count = list_indices(lists, group, entries);
    RowWriter writer = row_writer(arena, count);
    if (arena->failed)
        return (Row){0};
    for (size_t i = 0; i < count; i++) {
        double *sum = &lists->sums[features_slot(&lists->features, lists->indices[i])];
        row_put(&writer, lists->indices[i], *sum / (double)members);
        *sum = 0;
    }
    Row mean = row_finish(&writer);
    mean.nature = nature;
    mean.nature.members = smaller_size(members, MOST_COUNTED_MEMBERS) & MOST_COUNTED_MEMBERS;
    return mean;
}

/* Of a squared length. */
static const double ROUNDING = 1e-26;

static bool is_a_row(const Lists *lists, size_t group, const Row *mean, const RowSet *forbidden) {
    double nearest = INFINITY, farthest = 0;
    for (size_t r = lists->firsts[group]; r != NO_ROW; r = lists->nexts[r]) {
        double square = row_squared_distance(&lists->rows[r], mean);
        nearest = row_is_raw(&lists->rows[r]) ? fmin(nearest, square) : nearest;
        farthest = fmax(farthest, square);
    }
    /* The mean of equal rows may differ from them by rounding. */
    return nearest <= fmax(SAME_ROW * farthest, ROUNDING * row_dot(mean, mean)) || row_set_has(forbidden, mean, 0);
}

/* Returns the neighbour, or NO_GROUP. */
static size_t join_neighbour(const Lists *lists, size_t group) {
    size_t best = NO_GROUP, first = lists->firsts[group], last = first;
    double least = INFINITY;
    lists->firsts[group] = NO_ROW;
    for (size_t other = group - smaller_size(group, NEAR_GROUPS);
         other < smaller_size(lists->n_groups, group + NEAR_GROUPS); other++) {
        if (lists->firsts[other] == NO_ROW)
            continue;
        double square = row_squared_distance(&lists->scaled[first], &lists->scaled[lists->firsts[other]]);
        best = square < least ? other : best;
        least = fmin(least, square);
    }
    while (lists->nexts[last] != NO_ROW)
        last = lists->nexts[last];
    if (best != NO_GROUP) {
        lists->nexts[last] = lists->firsts[best];
        lists->firsts[best] = first;
    }
    return best;
}

static void take_means(Run *run, Arena *arena, const Lists *lists, const RowSet *forbidden, Row *means) {
    for (size_t next = 0; next < lists->n_groups && !arena->failed && run_continues(run); next++) {
        for (size_t group = next; group <= next && lists->firsts[group] != NO_ROW;) {
            bool is_single = lists->nexts[lists->firsts[group]] == NO_ROW;
            means[group] = is_single ? lists->rows[lists->firsts[group]] : take_mean(arena, lists, group);
            if (is_single || !forbidden || arena->failed || !is_a_row(lists, group, &means[group], forbidden))
                break;
            group = join_neighbour(lists, group);
        }
    }
}

/* Numbers the groups that are left. */
static void renumber(const Lists *lists, size_t n_rows, Row *means, Groups *groups) {
    for (size_t r = 0; r < n_rows; r++)
        groups->of_row[r] = NO_GROUP;
    groups->count = 0;
    for (size_t group = 0; group < lists->n_groups; group++) {
        for (size_t r = lists->firsts[group]; r != NO_ROW; r = lists->nexts[r])
            groups->of_row[r] = groups->count;
        if (lists->firsts[group] != NO_ROW)
            means[groups->count++] = means[group];
    }
}

Row *means_of_groups(Run *run, Arena *arena, const Row *rows, const Grouping *grouping, const RowSet *forbidden,
                     Groups *groups) {
    Arena scratch = {0};
    Lists lists = {rows, grouping->scaled, groups->count, arena_buffer(&scratch, groups->count, sizeof(size_t)),
                   arena_buffer(&scratch, grouping->count, sizeof(size_t))};
    Row *means = arena_buffer(arena, groups->count, sizeof *means);
    if (features_of_rows(&lists.features, &scratch, rows, grouping->count)) {
        lists.sums = arena_array(&scratch, lists.features.count, sizeof(double));
        lists.indices = arena_buffer(&scratch, lists.features.count, sizeof(int32_t));
    }
    if (run_granted(run, &scratch) && run_granted(run, arena)) {
        for (size_t group = 0; group < groups->count; group++)
            lists.firsts[group] = NO_ROW;
        for (size_t r = grouping->count; r-- > 0;) {
            if (groups->of_row[r] != NO_GROUP) {
                lists.nexts[r] = lists.firsts[groups->of_row[r]];
                lists.firsts[groups->of_row[r]] = r;
            }
        }
        take_means(run, arena, &lists, forbidden, means);
    }
    if (run_granted(run, arena) && run_ok(run))
        renumber(&lists, grouping->count, means, groups);
    arena_free(&scratch);
    return run_ok(run) ? means : NULL;
}
