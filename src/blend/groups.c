#include "blend/groups.h"

#include "base/random.h"
#include "base/ranking.h"
#include "data/features.h"

#include <math.h>

/* The main direction is found by a few steps of the power method, on a sample. */
enum { SAMPLED_ROWS = 48, POWER_STEPS = 3 };

/* A mean this near to a member, beside its farthest, is that row but for rounding. */
static const double SAME_ROW = 1e-12;

typedef struct {
    Run *run;
    const Grouping *grouping;
    Features features; /* of the rows that are in use: first the scaled ones */
    double *sums;      /* per slot; all 0 between uses */
    Ranked *order;     /* of the rows */
    bool *ends_group;  /* per place in that order */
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

static void split(const Splitter *splitter, size_t first, size_t count) {
    size_t least = splitter->grouping->least, half = count / least / 2 * least;
    splitter->ends_group[first + count - 1] = true;
    if (half == 0 || (count > SAMPLED_ROWS && !run_continues(splitter->run)))
        return;
    sort_along_main_direction(splitter, splitter->order + first, count);
    split(splitter, first, half);
    split(splitter, first + half, count - half);
}

static const Row *row_at(const Splitter *splitter, size_t place) {
    return &splitter->grouping->rows[splitter->order[place].index];
}

/* The writer's room first holds the indices that occur, to be sorted. */
static Row take_mean(const Splitter *splitter, size_t first, size_t end, RowWriter *writer) {
    size_t count = 0, members = 0;
    RowNature nature = {0};
    for (size_t place = first; place < end; place++) {
        const Row *row = row_at(splitter, place);
        nature.is_guess |= row->nature.is_guess;
        members += larger_size(1, row->nature.members);
        for (size_t entry = 0; entry < row->count; entry++) {
            if (row_value(row, entry) == 0)
                continue;
            double *sum = &splitter->sums[features_slot(&splitter->features, row_index(row, entry))];
            if (*sum == 0)
                writer->indices[count++] = row_index(row, entry);
            *sum += row_value(row, entry);
        }
    }
    qsort(writer->indices, count, sizeof(int32_t), compare_int32);
    for (size_t i = 0; i < count; i++) {
        double *sum = &splitter->sums[features_slot(&splitter->features, writer->indices[i])];
        row_put(writer, writer->indices[i], *sum / (double)(end - first));
        *sum = 0;
    }
    Row mean = row_finish(writer);
    mean.nature = nature;
    mean.nature.members = smaller_size(members, MOST_COUNTED_MEMBERS) & MOST_COUNTED_MEMBERS;
    return mean;
}

static bool is_a_row(const Splitter *splitter, size_t first, size_t end, const Row *mean) {
    double nearest = INFINITY, farthest = 0;
    for (size_t place = first; place < end; place++) {
        double square = row_squared_distance(row_at(splitter, place), mean);
        nearest = fmin(nearest, square);
        farthest = fmax(farthest, square);
    }
    return nearest <= SAME_ROW * farthest || row_set_has(splitter->grouping->forbidden, mean, 0);
}

typedef struct {
    size_t first;     /* in the order */
    RowWriter writer; /* as it was before the group's mean */
} Group;

static bool are_equal(const Splitter *splitter, size_t a, size_t b) {
    return row_squared_distance(row_at(splitter, a), row_at(splitter, b)) == 0;
}

/* A group whose mean is a row takes in the next. The last one takes in those before it. */
static void gather_means(const Splitter *splitter, Group *groups, Means *means) {
    size_t count = splitter->grouping->count;
    bool all_equal = true;
    for (size_t end = 1; end <= count; end++) {
        const Group *group = &groups[means->count];
        all_equal = all_equal && are_equal(splitter, group->first, end - 1);
        if (!splitter->ends_group[end - 1] || all_equal)
            continue;
        RowWriter writer = group->writer;
        Row mean = take_mean(splitter, group->first, end, &writer);
        if (is_a_row(splitter, group->first, end, &mean))
            continue;
        means->rows[means->count++] = mean;
        groups[means->count] = (Group){end, writer};
        all_equal = true;
    }
    for (bool is_left = groups[means->count].first < count; is_left && means->count > 0;) {
        Group *last = &groups[means->count - 1];
        Row *mean = &means->rows[means->count - 1];
        *mean = take_mean(splitter, last->first, count, &last->writer);
        is_left = is_a_row(splitter, last->first, count, mean);
        means->count -= is_left;
    }
    groups[means->count].first = count;
}

static bool use_features(Arena *arena, const Row *rows, Splitter *splitter) {
    return features_of_rows(&splitter->features, arena, rows, splitter->grouping->count) &&
           (splitter->sums = arena_array(arena, splitter->features.count, sizeof(double)));
}

bool group_means(Run *run, Arena *arena, const Grouping *grouping, Means *means) {
    size_t count = grouping->count, most = count / grouping->least;
    *means = (Means){0, arena_buffer(arena, most, sizeof(Row))};
    Arena scratch = {0};
    Splitter splitter = {run, grouping, .order = arena_buffer(&scratch, count, sizeof(Ranked)),
                         .ends_group = arena_array(&scratch, count, sizeof(bool))};
    Group *groups = arena_buffer(&scratch, most + 1, sizeof *groups);
    if (most > 0 && run_granted(run, arena) && !scratch.failed && use_features(&scratch, grouping->scaled, &splitter)) {
        for (size_t r = 0; r < count; r++)
            splitter.order[r] = (Ranked){0, r};
        split(&splitter, 0, count);
        groups[0] = (Group){0, row_writer(&scratch, rows_entries(grouping->rows, count))};
        if (run_ok(run) && !scratch.failed && use_features(&scratch, grouping->rows, &splitter))
            gather_means(&splitter, groups, means);
        rows_take_copies(arena, means->rows, means->count);
    }
    bool ok = run_granted(run, &scratch) && run_granted(run, arena) && run_ok(run);
    arena_free(&scratch);
    return ok;
}
