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
/* The two sides of a cut are tasks of their own if there are so many rows. */
enum { LEAST_SHARED_ROWS = 200 };

typedef struct {
    Run *run;
    const Grouping *grouping;
    Features features;
    double *sums;   /* per slot; all 0 between uses */
    Ranked *order;  /* of the rows */
    size_t *of_row; /* until all are formed, a group goes by a place in the order that is its own */
} Splitter;

/* Rows that are to make so many groups, or groups of neighbours if that is 0. */
typedef struct {
    Ranked *order;
    size_t count, n_groups;
} Side;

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
        splitter->of_row[order[i].index] = (size_t)(order - splitter->order);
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
    size_t *of_row = splitter->of_row, next = (size_t)(order - splitter->order), n_seeds = 0, n_free = count;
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
            *own = next++;
            for (size_t member = 1; member < grouping->least; member++)
                of_row[nearest(of_row, order, line, count, false)] = *own;
            n_free -= grouping->least;
        }
    }
    arena_free(&arena);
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

static void split(const Splitter *splitter, Side side);

typedef struct {
    const Splitter *splitter;
    Side sides[2];
} Cut;

static void split_side(void *context, size_t number) {
    const Cut *cut = context;
    Splitter own = *cut->splitter;
    Arena arena = {0};
    if (number > 0)
        own.sums = arena_array(&arena, own.features.count, sizeof(double));
    if (run_granted(own.run, &arena))
        split(&own, cut->sides[number]);
    arena_free(&arena);
}

static void cut_in_two(const Splitter *splitter, Side side) {
    size_t least = splitter->grouping->least;
    sort_along_main_direction(splitter, side.order, side.count);
    size_t place = side.n_groups > 0 ? best_cut(side.order, side.count) : side.count / least / 2 * least;
    size_t share = (side.n_groups * place + side.count / 2) / side.count;
    share = side.n_groups > 0 ? smaller_size(larger_size(share, 1), side.n_groups - 1) : 0;
    Cut cut = {splitter, {{side.order, place, share}, {side.order + place, side.count - place, side.n_groups - share}}};
    if (side.count >= LEAST_SHARED_ROWS) {
        run_tasks(splitter->run, 2, split_side, &cut);
    } else {
        split(splitter, cut.sides[0]);
        split(splitter, cut.sides[1]);
    }
}

static void split(const Splitter *splitter, Side side) {
    if (side.n_groups > 0 ? side.n_groups == 1 || side.count < 2 : side.count < 2 * splitter->grouping->least)
        make_group(splitter, side.order, side.count);
    else if (side.n_groups == 0 && side.count <= MOST_COMPARED)
        gather_neighbours(splitter, side.order, side.count);
    else if (side.count <= SAMPLED_ROWS || run_continues(splitter->run))
        cut_in_two(splitter, side);
}

/* `numbers` has a 0 for each row. */
static void number_groups(size_t n_rows, size_t *numbers, Groups *groups) {
    for (size_t r = 0; r < n_rows; r++)
        if (groups->of_row[r] != NO_GROUP)
            numbers[groups->of_row[r]] = 1;
    for (size_t place = 0; place < n_rows; place++)
        numbers[place] = numbers[place] ? groups->count++ : NO_GROUP;
    for (size_t r = 0; r < n_rows; r++)
        if (groups->of_row[r] != NO_GROUP)
            groups->of_row[r] = numbers[groups->of_row[r]];
}

bool groups_form(Run *run, Arena *arena, const Grouping *grouping, Groups *groups) {
    size_t count = grouping->count;
    *groups = (Groups){0, arena_buffer(arena, count, sizeof(size_t))};
    Arena scratch = {0};
    Splitter splitter = {run, grouping, .order = arena_buffer(&scratch, count, sizeof(Ranked)), groups->of_row};
    size_t *numbers = arena_array(&scratch, count, sizeof *numbers);
    if (features_of_rows(&splitter.features, &scratch, grouping->scaled, count))
        splitter.sums = arena_array(&scratch, splitter.features.count, sizeof(double));
    bool ok = run_granted(run, arena) && run_granted(run, &scratch);
    for (size_t r = 0; ok && r < count; r++) {
        splitter.order[r] = (Ranked){0, r};
        groups->of_row[r] = NO_GROUP;
    }
    if (ok && (grouping->n_groups > 0 || count >= grouping->least)) {
        split(&splitter, (Side){splitter.order, count, grouping->n_groups});
        number_groups(count, numbers, groups);
    }
    arena_free(&scratch);
    return run_ok(run);
}
