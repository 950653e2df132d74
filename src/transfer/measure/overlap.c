/* Rows of coarse data repeat by chance, so a match counts in one of two ways:
 * - one row matches, and no other row comes near enough to make that likely; or
 * - rows match across the two sides far more often than they do within a side. */
#include "transfer/measure/warnings.h"

#include "base/random.h"
#include "base/ranking.h"
#include "transfer/measure/overlap_of_means.h"

#include <math.h>

enum { MOST_EXAMINED = 8 };
/* svm-train keeps 8 digits, and a float a little over 7. Unscaling a vector leaves a trace where it had 0. */
static const double RELATIVE_ROUNDING = 1.2e-7, TRACE = 1e-11;
/* The chance that two values of more than 4 digits are equal, unless the column shows such repeats. */
static const double FINE_CHANCE = 1e-4;
static const double SIGNIFICANCE = 1e-3;

/* The data's rows, and then one source's vectors. */
typedef struct {
    size_t n_data, count;
    Row *rows;
    Ranked *order; /* by a key that rounding hardly moves, so that equal rows lie together */
} Union;

static bool values_agree(double a, double b) {
    return fabs(a - b) <= RELATIVE_ROUNDING * fmax(fabs(a), fabs(b)) || (a * b == 0 && fabs(a - b) < TRACE);
}

static bool rows_agree(const Row *a, const Row *b) {
    for (RowPair pair = {a, b}; row_pair_next(&pair);)
        if (!values_agree(pair.in_a, pair.in_b))
            return false;
    return true;
}

static double key_of(const Row *row) {
    double key = 0;
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        uint32_t weight = (uint32_t)random_next(&(Random){(uint64_t)row_index(row, entry)});
        key += weight * (value / (1 + fabs(value)));
    }
    return key;
}

/* ---- One remarkable match ---- */

/* Per feature: the log of the chance that another row has this row's value. */
static void measure_chances(const Union *both, const Features *features, const Row *row, double *log_chances) {
    for (size_t slot = 0; slot < features->count; slot++)
        log_chances[slot] = (double)both->count - 2;
    for (const Row *other = both->rows; other < both->rows + both->count; other++)
        for (RowPair pair = {row, other}; row_pair_next(&pair);)
            if (!values_agree(pair.in_a, pair.in_b))
                log_chances[features_slot(features, pair.index)]--;
    for (size_t slot = 0; slot < features->count; slot++) {
        double value = row_lookup(row, features->indices[slot]), unit = pow(10, floor(log10(fabs(value))) - 3);
        bool is_fine = log_chances[slot] == 0 && value != 0 && !values_agree(value, round(value / unit) * unit);
        log_chances[slot] = log(is_fine ? FINE_CHANCE : (log_chances[slot] + 1) / (double)(both->count - 1));
    }
}

/* Columns depend on each other. So take the row that is most like this one, and ask how likely the rest is. */
static bool is_remarkable(const Union *both, const Features *features, const Row *row, double *log_chances) {
    measure_chances(both, features, row, log_chances);
    double likeliest = 0;
    for (size_t slot = 0; slot < features->count; slot++)
        likeliest += log_chances[slot];
    for (const Row *other = both->rows; other < both->rows + both->count; other++) {
        double log_chance = 0;
        for (RowPair pair = {row, other}; row_pair_next(&pair);)
            if (!values_agree(pair.in_a, pair.in_b))
                log_chance += log_chances[features_slot(features, pair.index)];
        likeliest = log_chance < 0 ? fmax(likeliest, log_chance) : likeliest;
    }
    return likeliest + log((double)both->count) < log(SIGNIFICANCE);
}

/* ---- Too many matches ---- */

typedef struct {
    size_t rows;                             /* of the data, that match a vector */
    double across, in_data, among_vectors;   /* pairs of equal rows */
    size_t n_single, singles[MOST_EXAMINED]; /* some rows that occur once on each side */
} Matches;

static Matches count_matches(const Union *both) {
    Matches matches = {0};
    for (size_t first = 0, end = 0; first < both->count; first = end) {
        size_t leader = both->order[first].index, in_data = 0;
        for (; end < both->count &&
               (end == first || rows_agree(&both->rows[leader], &both->rows[both->order[end].index]));
             end++)
            in_data += both->order[end].index < both->n_data;
        size_t vectors = end - first - in_data;
        matches.rows += vectors > 0 ? in_data : 0;
        matches.across += (double)(in_data * vectors);
        matches.in_data += (double)pair_count(in_data);
        matches.among_vectors += (double)pair_count(vectors);
        if (in_data == 1 && vectors == 1 && matches.n_single < MOST_EXAMINED)
            matches.singles[matches.n_single++] = leader;
    }
    return matches;
}

/* By chance an equal pair is any of the pairs alike, so the number across is about binomial. This is Chernoff's bound
 * on its tail. Carried vectors come once, so a source that has any shows nothing of chance. */
static bool are_too_many(const Union *both, const Matches *matches, bool vectors_may_repeat) {
    size_t n_vectors = both->count - both->n_data;
    double within = matches->in_data + (vectors_may_repeat ? matches->among_vectors : 0);
    double pairs_within = (double)(pair_count(both->n_data) + (vectors_may_repeat ? pair_count(n_vectors) : 0));
    double expected = 1 / (1 + pairs_within / (double)(both->n_data * n_vectors));
    double found = matches->across / (matches->across + within);
    double log_tail =
        matches->across * log(expected / found) + (within > 0 ? within * log((1 - expected) / (1 - found)) : 0);
    return found > expected && log_tail < log(SIGNIFICANCE);
}

/* ---- Sources ---- */

static bool fill_union(Arena *arena, const Dataset *data, const Ranked *data_keys, const Source *source, Union *both) {
    size_t most = data->count + source->n_vectors;
    *both = (Union){data->count, 0, arena_buffer(arena, most, sizeof(Row)), arena_buffer(arena, most, sizeof(Ranked))};
    if (arena->failed)
        return false;
    for (size_t r = 0; r < data->count; r++)
        both->rows[both->count++] = data->rows[r];
    for (size_t v = data->count, end = v + source_list_rows(source, both->rows + v); v < end; v++)
        if (row_is_raw(&both->rows[v]) && !both->rows[v].nature.is_guess) /* it saw that row, but not its label */
            both->rows[both->count++] = both->rows[v];
    if (source->shared && !(both->rows = (Row *)features_restrict(source->shared, arena, both->rows, both->count)))
        return false;
    for (size_t r = 0; r < both->count; r++)
        both->order[r] = r < data->count && !source->shared ? data_keys[r] : (Ranked){key_of(&both->rows[r]), r};
    ranking_sort(both->order, both->count);
    return true;
}

static size_t count_seen(Arena *arena, const Dataset *data, const Ranked *data_keys, const Source *source) {
    Union both;
    if (!fill_union(arena, data, data_keys, source, &both))
        return 0;
    Matches matches = count_matches(&both);
    if (matches.rows == 0 || are_too_many(&both, &matches, !source->has_carried))
        return matches.rows;
    Features features;
    double *room = features_of_rows(&features, arena, both.rows, both.count)
                       ? arena_buffer(arena, features.count, sizeof *room)
                       : NULL;
    for (size_t i = 0; room && i < matches.n_single; i++)
        if (is_remarkable(&both, &features, &both.rows[matches.singles[i]], room))
            return matches.rows;
    return 0;
}

typedef struct {
    Run *run;
    const Request *request;
    const Dataset *data;
    const Ranked *data_keys;
    size_t *seen;
} Search;

static void search_source(void *context, size_t s) {
    const Search *search = context;
    Arena arena = {0};
    const Source *source = &search->request->sources[s];
    if (source->flaw == SOURCE_USED && run_continues(search->run))
        search->seen[s] = larger_size(count_seen(&arena, search->data, search->data_keys, source),
                                      count_rows_in_means(search->run, &arena, search->data, source));
    run_granted(search->run, &arena);
    arena_free(&arena);
}

const size_t *overlap_find(Run *run, Arena *arena, const Request *request, const Dataset *data) {
    Ranked *keys = arena_buffer(arena, data->count, sizeof *keys);
    size_t *seen = arena_array(arena, request->n_sources, sizeof *seen);
    if (!run_granted(run, arena))
        return NULL;
    for (size_t r = 0; r < data->count; r++)
        keys[r] = (Ranked){key_of(&data->rows[r]), r};
    if (!run_tasks(run, request->n_sources, search_source, &(Search){run, request, data, keys, seen}))
        return NULL;
    for (size_t s = 0; s < request->n_sources; s++)
        if (seen[s] > 0)
            run_say(
                run, ACCGEN_EVENT_WARNING,
                "source %s was trained on these same rows: it rests on %zu of the %zu in %s, and may have seen more. "
                "It will look better on them than it is",
                request->sources[s].name, seen[s], data->count, data->file ? data->file : "the data");
    return seen;
}
