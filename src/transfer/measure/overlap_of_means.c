#include "transfer/measure/overlap_of_means.h"

#include "base/random.h"
#include "data/moments.h"
#include "data/row_set.h"
#include "kernel/distances.h"

#include <math.h>
#include <string.h>

enum { MOST_MEANS = 256, MEANS_AT_ONCE = 32, MOST_SUBSETS = 1000, MOST_NEIGHBOURS = 45, N_SLOTS = 4096 };
/* Rows may have passed through floats. */
static const double RELATIVE_ROUNDING = 3e-7, SAME_KEY = 1e-12;
/* A mean lies in the middle of its neighbours' means, where those are densest. */
static const double DENSITY_FACTOR = 4;
static const double SIGNIFICANCE = 1e-3;

typedef struct {
    Features features;    /* that vary among the means */
    double *factors;      /* per slot: of a random projection */
    double *gaps, *sizes; /* per slot; all 0 between uses */
    size_t count;
    const Row *rows; /* the data's, each once */
    double *keys;
    size_t n_found, n_members;
    double expected; /* means that chance would find */
    size_t most_subsets;
} Search;

/* The subsets of one mean's neighbours that have its size. */
typedef struct {
    const Search *search;
    const Row *mean;
    size_t n_neighbours, neighbours[MOST_NEIGHBOURS], chosen[MOST_NEIGHBOURS];
    double target, tolerance, step; /* sums that round to the same number of steps are the same */
    size_t count, n_repeats;
    uint64_t seen[N_SLOTS]; /* a hash table of those numbers, by their odd hashes */
    bool is_found;
} Subsets;

static void add_row(const Search *search, const Row *row, double factor) {
    for (size_t entry = 0; entry < row->count; entry++) {
        int32_t slot = features_slot(&search->features, row_index(row, entry));
        if (slot >= 0) {
            search->gaps[slot] += factor * row_value(row, entry);
            search->sizes[slot] += fabs(factor * row_value(row, entry));
        }
    }
}

static bool chosen_give_mean(const Subsets *subsets) {
    const Search *search = subsets->search;
    size_t size = subsets->mean->nature.members;
    bool agree = true;
    add_row(search, subsets->mean, -(double)size);
    for (size_t i = 0; i < size; i++)
        add_row(search, &search->rows[subsets->chosen[i]], 1);
    for (size_t slot = 0; slot < search->features.count; slot++) {
        agree &= fabs(search->gaps[slot]) <= RELATIVE_ROUNDING * search->sizes[slot];
        search->gaps[slot] = search->sizes[slot] = 0;
    }
    return agree;
}

static void note_sum(Subsets *subsets, double sum) {
    double steps = sum / subsets->step + 0x1.8p52; /* which rounds it */
    Random mixer = {0};
    memcpy(&mixer, &steps, sizeof steps);
    uint64_t hash = random_next(&mixer) | 1, slot = (hash >> 1) % N_SLOTS;
    while (subsets->seen[slot] != 0 && subsets->seen[slot] != hash)
        slot = (slot + 1) % N_SLOTS;
    subsets->n_repeats += subsets->seen[slot] == hash;
    subsets->seen[slot] = hash;
    subsets->count++;
}

static void choose_from(Subsets *subsets, size_t first, size_t n_chosen, double sum) {
    size_t size = subsets->mean->nature.members;
    if (n_chosen == size) {
        note_sum(subsets, sum);
        subsets->is_found =
            subsets->is_found || (fabs(sum - subsets->target) <= subsets->tolerance && chosen_give_mean(subsets));
        return;
    }
    for (size_t i = first; i + size - n_chosen <= subsets->n_neighbours; i++) {
        subsets->chosen[n_chosen] = subsets->neighbours[i];
        choose_from(subsets, i + 1, n_chosen + 1, sum + subsets->search->keys[subsets->neighbours[i]]);
    }
}

/* As many as give no more than the most subsets. */
static size_t count_neighbours(size_t size, size_t n_rows) {
    size_t count = size;
    for (size_t subsets = 1; count < smaller_size(n_rows, MOST_NEIGHBOURS); count++)
        if ((subsets = subsets * (count + 1) / (count + 1 - size)) > MOST_SUBSETS)
            break;
    return count;
}

static void take_nearest(const double *squares, size_t count, size_t n_nearest, size_t *nearest) {
    for (size_t r = 0; r < count; r++) {
        size_t place = smaller_size(r, n_nearest);
        for (; place > 0 && squares[nearest[place - 1]] > squares[r]; place--)
            if (place < n_nearest)
                nearest[place] = nearest[place - 1];
        if (place < n_nearest)
            nearest[place] = r;
    }
}

/* In coarse data, subsets have equal sums by chance. The mean is then as likely to equal one of them. */
static void search_mean(Search *search, const Row *mean, const double *squares) {
    size_t size = mean->nature.members;
    Subsets subsets = {search, mean, count_neighbours(size, search->count)};
    take_nearest(squares, search->count, subsets.n_neighbours, subsets.neighbours);
    subsets.target = (double)size * features_dot_row(&search->features, mean, search->factors);
    double magnitude = 1e-300;
    for (size_t entry = 0; entry < mean->count; entry++) {
        int32_t slot = features_slot(&search->features, row_index(mean, entry));
        magnitude += slot >= 0 ? (double)size * fabs(search->factors[slot] * row_value(mean, entry)) : 0;
    }
    subsets.tolerance = 2 * RELATIVE_ROUNDING * magnitude;
    subsets.step = SAME_KEY * magnitude;
    choose_from(&subsets, 0, 0, 0);
    search->expected += fmin(1, 2 * DENSITY_FACTOR * (double)subsets.n_repeats / (double)subsets.count);
    search->most_subsets = larger_size(search->most_subsets, subsets.count);
    search->n_found += subsets.is_found;
    search->n_members += subsets.is_found ? size : 0;
}

/* Of Poisson's distribution, by a geometric bound. One repeat that was not seen is allowed for. */
static bool are_too_many(const Search *search) {
    double rate = search->expected + 2 * DENSITY_FACTOR / (double)search->most_subsets, found = (double)search->n_found;
    double log_chance = found * log(rate) - rate;
    for (size_t i = 2; i <= search->n_found; i++)
        log_chance -= log((double)i);
    return found > rate && log_chance - log(1 - rate / (found + 1)) < log(SIGNIFICANCE);
}

/* Those of labelled rows, and of at most this many. */
static size_t list_means(const Source *source, size_t most_members, Row *means) {
    size_t count = 0;
    for (size_t v = 0, end = source_list_rows(source, means); v < end; v++)
        if (means[v].nature.members > 1 && means[v].nature.members <= smaller_size(most_members, MOST_NEIGHBOURS) &&
            !means[v].nature.is_guess)
            means[count++] = means[v];
    return count;
}

/* Moves an even sample to the front, and returns its size. */
static size_t thin_out(Row *rows, size_t count, size_t most) {
    most = smaller_size(count, most);
    for (size_t r = 0; r < most; r++)
        rows[r] = rows[r * count / most];
    return most;
}

/* A feature that is the same in all means may have been hidden, or be one that the source lacks. */
static bool choose_features(Arena *arena, const Source *source, const Row *means, size_t count, Search *search) {
    Features present;
    const Moment *moments = moments_of_rows(arena, &present, means, count);
    size_t room = moments ? present.count : 0, kept = 0;
    int32_t *indices = arena_buffer(arena, room, sizeof *indices);
    search->factors = arena_buffer(arena, room, sizeof(double));
    search->gaps = arena_array(arena, room, sizeof(double));
    search->sizes = arena_array(arena, room, sizeof(double));
    Random random = {0};
    for (size_t slot = 0; !arena->failed && slot < room; slot++) {
        double spread = sqrt(moments[slot].squares / (double)count);
        if (spread > RELATIVE_ROUNDING * fabs(moments[slot].mean) &&
            (!source->shared || features_slot(source->shared, present.indices[slot]) >= 0)) {
            indices[kept] = present.indices[slot];
            search->factors[kept++] = (1 + random_uniform(&random)) / spread;
        }
    }
    return !arena->failed && kept > 0 && features_of_indices(&search->features, arena, indices, kept);
}

static bool take_rows(Arena *arena, const Dataset *data, Search *search) {
    Row *rows = arena_buffer(arena, data->count, sizeof *rows);
    RowSet seen = row_set_new(arena, data->count);
    search->keys = arena_buffer(arena, data->count, sizeof(double));
    search->rows = rows;
    for (size_t r = 0; !arena->failed && r < data->count; r++) {
        if (row_set_add(&seen, &data->rows[r], 0)) {
            search->keys[search->count] = features_dot_row(&search->features, &data->rows[r], search->factors);
            rows[search->count++] = data->rows[r];
        }
    }
    return !arena->failed;
}

static size_t count_in_whole_means(Run *run, Arena *arena, const Dataset *data, const Source *source) {
    Row *means = arena_buffer(arena, source->n_vectors, sizeof *means);
    size_t total = means ? list_means(source, data->count, means) : 0, count = thin_out(means, total, MOST_MEANS);
    Search search = {0};
    if (count < 2 || !choose_features(arena, source, means, count, &search) || !take_rows(arena, data, &search))
        return 0;
    const Row *scaled = scaling_apply(run, arena, source->suggested.scaling, true, search.rows, search.count);
    const Row *scaled_means = scaling_apply(run, arena, source->suggested.scaling, true, means, count);
    double *squares = arena_buffer(arena, MEANS_AT_ONCE, search.count * sizeof *squares);
    for (size_t m = 0; scaled && scaled_means && squares && m < count; m++) {
        if (m % MEANS_AT_ONCE == 0 && !squared_distances(run, scaled_means + m, smaller_size(MEANS_AT_ONCE, count - m),
                                                         scaled, search.count, squares))
            return 0;
        if (means[m].nature.members <= search.count)
            search_mean(&search, &means[m], squares + m % MEANS_AT_ONCE * search.count);
    }
    return search.n_found > 0 && are_too_many(&search) ? smaller_size(data->count, search.n_members * total / count)
                                                       : 0;
}

/* ---- Rows that are one member of a mean ---- */

enum { MOST_TESTED_ROWS = 100, SPACINGS = 8, LEAST_DIMENSION = 8 };
/* A spacing of this many times the usual comes by chance to one row in 20. Real rows are allowed far more. */
static const double WIDE_SPACING = 3.6, USUAL_SHARE = 0.25;

/* Where means lie at random in D dimensions, k log(d_k+1 / d_k) is exponential with the mean 1 / D (Levina and Bickel
 * 2004). In many dimensions, a member is far nearer to its own mean than that. */
static bool stands_out(const double *squares, size_t n_means) {
    size_t nearest[SPACINGS + 2];
    take_nearest(squares, n_means, SPACINGS + 2, nearest);
    double usual = 0;
    for (size_t k = 2; k < SPACINGS + 2; k++)
        usual += (double)k * log(squares[nearest[k]] / squares[nearest[k - 1]]) / 2 / SPACINGS;
    return usual * LEAST_DIMENSION < 1 && log(squares[nearest[1]] / squares[nearest[0]]) / 2 > WIDE_SPACING * usual;
}

/* For a source that has seen many more rows, so that the data has hardly a whole mean. */
static size_t count_near_means(Run *run, Arena *arena, const Dataset *data, const Source *source) {
    Row *means = arena_buffer(arena, source->n_vectors, sizeof *means),
        *rows = arena_copy(arena, data->rows, data->count, sizeof *rows);
    size_t n_means = arena->failed ? 0 : list_means(source, 2 * USUAL_BLEND, means),
           count = thin_out(rows, n_means ? data->count : 0, MOST_TESTED_ROWS);
    if (n_means < 2 * SPACINGS)
        return 0;
    const Row *scaled = scaling_apply(run, arena, source->suggested.scaling, true, rows, count);
    const Row *scaled_means = scaling_apply(run, arena, source->suggested.scaling, true, means, n_means);
    double *squares = arena_buffer(arena, count, n_means * sizeof *squares), found = 0, rest = (double)count;
    if (!scaled || !scaled_means || !squares || !squared_distances(run, scaled, count, scaled_means, n_means, squares))
        return 0;
    for (size_t r = 0; r < count; r++)
        found += stands_out(squares + r * n_means, n_means);
    rest -= found;
    double share = found / (double)count; /* Chernoff's bound on the binomial tail follows */
    double log_tail = found * log(USUAL_SHARE / share) + (rest > 0 ? rest * log((1 - USUAL_SHARE) / (1 - share)) : 0);
    return share > USUAL_SHARE && log_tail < log(SIGNIFICANCE) ? (size_t)(share * (double)data->count) : 0;
}

size_t count_rows_in_means(Run *run, Arena *arena, const Dataset *data, const Source *source) {
    size_t count = count_in_whole_means(run, arena, data, source);
    return count > 0 ? count : count_near_means(run, arena, data, source);
}
