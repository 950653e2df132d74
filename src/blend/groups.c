#include "blend/groups.h"

#include "base/dense.h"
#include "base/random.h"
#include "base/ranking.h"
#include "data/features.h"
#include "kernel/distances.h"

#include <math.h>

/* The main direction is found by a few steps of the power method, on a sample. */
enum { SAMPLED_ROWS = 48, POWER_STEPS = 3 };
/* Neighbours are sought among this many rows. */
enum { MOST_COMPARED = 384 };

typedef struct {
    Run *run;
    const Grouping *grouping;
    Features features;
    double *sums;  /* per slot; all 0 between uses */
    Ranked *order; /* of the rows */
    Groups *groups;
} Splitter;

/* sums = keep sums + factor row, over the row's own features. */
static void add_row(const Splitter *splitter, const Row *row, double keep, double factor) {
    for (size_t entry = 0; entry < row->count; entry++) {
        int32_t slot = features_slot(&splitter->features, row_index(row, entry));
        if (slot >= 0)
            splitter->sums[slot] = (keep != 0 ? splitter->sums[slot] : 0) + factor * row_value(row, entry);
    }
}

/* With scores of mean 0, the sum of score x row is that of the centred rows. */
static void set_direction(const Splitter *splitter, const Row *const *sample, const double *scores, size_t count) {
    double mean = 0, largest = 1e-300;
    for (size_t i = 0; i < count; i++)
        mean += scores[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(scores[i] - mean));
        add_row(splitter, sample[i], 0, 0);
    }
    for (size_t i = 0; i < count; i++)
        add_row(splitter, sample[i], 1, (scores[i] - mean) / largest);
}

static void sort_along_main_direction(const Splitter *splitter, Ranked *order, size_t count) {
    const Row *scaled = splitter->grouping->scaled, *sample[SAMPLED_ROWS];
    size_t n_sampled = smaller_size(count, SAMPLED_ROWS);
    double scores[SAMPLED_ROWS];
    Random random = {count};
    for (size_t i = 0; i < n_sampled; i++) {
        sample[i] = &scaled[order[random_stratified(&random, i, n_sampled, count)].index];
        scores[i] = random_uniform(&random);
    }
    set_direction(splitter, sample, scores, n_sampled);
    for (int step = 0; step < POWER_STEPS; step++) {
        for (size_t i = 0; i < n_sampled; i++)
            scores[i] = features_dot_row(&splitter->features, sample[i], splitter->sums);
        set_direction(splitter, sample, scores, n_sampled);
    }
    for (size_t i = 0; i < count; i++) {
        double key = features_dot_row(&splitter->features, &scaled[order[i].index], splitter->sums);
        order[i].key = isnan(key) ? 0 : key;
    }
    for (size_t i = 0; i < n_sampled; i++)
        add_row(splitter, sample[i], 0, 0);
    ranking_sort(order, count);
}

static void make_group(const Splitter *splitter, const Ranked *order, size_t count) {
    for (size_t i = 0; i < count; i++)
        splitter->groups->of_row[order[i].index] = splitter->groups->count;
    splitter->groups->count++;
}

/* Among the rows that have a group, or among those that have none. */
static size_t nearest(const size_t *of_row, const Ranked *order, const double *squares, size_t count, bool has_group) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        if ((of_row[order[i].index] != NO_GROUP) == has_group && (best == SIZE_MAX || squares[i] < squares[best]))
            best = i;
    return order[best].index;
}

/* From the outside in, each seed takes the nearest rows that are free. The last ones join their neighbours' groups. */
static void gather_neighbours(const Splitter *splitter, const Ranked *order, size_t count) {
    const Grouping *grouping = splitter->grouping;
    size_t *of_row = splitter->groups->of_row, n_seeds = 0, n_free = count;
    Row rows[MOST_COMPARED], seed_rows[MOST_COMPARED];
    size_t seeds[MOST_COMPARED];
    Ranked turns[MOST_COMPARED];
    for (size_t i = 0; i < count; i++) {
        seed_rows[n_seeds] = rows[i] = grouping->scaled[order[i].index];
        seeds[n_seeds] = order[i].index;
        n_seeds += grouping->is_seed[order[i].index];
    }
    Arena arena = {0};
    double *squares = arena_buffer(&arena, n_seeds, count * sizeof *squares);
    bool ok = n_seeds > 0 && run_granted(splitter->run, &arena) &&
              squared_distances(splitter->run, seed_rows, n_seeds, rows, count, squares);
    for (size_t s = 0; ok && s < n_seeds; s++)
        turns[s] = (Ranked){dense_sum(squares + s * count, count), s};
    ranking_sort(turns, ok ? n_seeds : 0);
    for (const Ranked *turn = turns; ok && turn < turns + n_seeds; turn++) {
        const double *line = squares + turn->index * count;
        size_t *own = &of_row[seeds[turn->index]];
        if (*own == NO_GROUP && n_free < grouping->least) {
            *own = of_row[nearest(of_row, order, line, count, true)];
        } else if (*own == NO_GROUP) {
            *own = splitter->groups->count++;
            for (size_t member = 1; member < grouping->least; member++)
                of_row[nearest(of_row, order, line, count, false)] = *own;
            n_free -= grouping->least;
        }
    }
    arena_free(&arena);
}

static void split_for_neighbours(const Splitter *splitter, Ranked *order, size_t count) {
    size_t least = splitter->grouping->least, half = count / least / 2 * least;
    if (half == 0) {
        make_group(splitter, order, count);
    } else if (count <= MOST_COMPARED) {
        gather_neighbours(splitter, order, count);
    } else if (run_continues(splitter->run)) {
        sort_along_main_direction(splitter, order, count);
        split_for_neighbours(splitter, order, half);
        split_for_neighbours(splitter, order + half, count - half);
    }
}

/* The cut at which the two sides' keys lie farthest apart, as in 2-means. */
static size_t best_cut(const Ranked *order, size_t count) {
    double total = 0, sum = 0, greatest = 0;
    size_t best = count / 2;
    for (size_t i = 0; i < count; i++)
        total += order[i].key;
    for (size_t cut = 1; cut < count; cut++) {
        sum += order[cut - 1].key - total / (double)count;
        double gain = sum * sum / (double)(cut * (count - cut));
        best = gain > greatest && 8 * cut >= count && 8 * cut <= 7 * count ? cut : best;
        greatest = best == cut ? gain : greatest;
    }
    return best;
}

static void split_into(const Splitter *splitter, Ranked *order, size_t count, size_t n_groups) {
    if (n_groups == 1 || count < 2) {
        make_group(splitter, order, count);
    } else if (count <= SAMPLED_ROWS || run_continues(splitter->run)) {
        sort_along_main_direction(splitter, order, count);
        size_t cut = best_cut(order, count), first = (n_groups * cut + count / 2) / count;
        first = smaller_size(larger_size(first, 1), n_groups - 1);
        split_into(splitter, order, cut, first);
        split_into(splitter, order + cut, count - cut, n_groups - first);
    }
}

bool groups_form(Run *run, Arena *arena, const Grouping *grouping, Groups *groups) {
    size_t count = grouping->count;
    *groups = (Groups){0, arena_buffer(arena, count, sizeof(size_t))};
    Arena scratch = {0};
    Splitter splitter = {run, grouping, .order = arena_buffer(&scratch, count, sizeof(Ranked)), groups};
    if (features_of_rows(&splitter.features, &scratch, grouping->scaled, count))
        splitter.sums = arena_array(&scratch, splitter.features.count, sizeof(double));
    bool ok = run_granted(run, arena) && run_granted(run, &scratch);
    for (size_t r = 0; ok && r < count; r++) {
        splitter.order[r] = (Ranked){0, r};
        groups->of_row[r] = NO_GROUP;
    }
    if (ok && grouping->n_groups > 0)
        split_into(&splitter, splitter.order, count, grouping->n_groups);
    else if (ok && count >= grouping->least)
        split_for_neighbours(&splitter, splitter.order, count);
    arena_free(&scratch);
    return run_ok(run);
}
