#include "data/folds.h"

#include "base/ranking.h"

#include <math.h>

static size_t count_dealt(const Dealt *dealt) {
    return dealt->starts[dealt->n_classes];
}

static size_t key_at(const Dealt *dealt, KeyKind kind, size_t i) {
    return dealt->keys[kind].of_row[dealt->origins ? dealt->origins[dealt->rows[i]] : dealt->rows[i]];
}

static bool key_varies(const Dealt *dealt, KeyKind kind) {
    for (size_t i = 1; dealt->keys && dealt->keys[kind].of_row && i < count_dealt(dealt); i++)
        if (key_at(dealt, kind, i) != key_at(dealt, kind, 0))
            return true;
    return false;
}

/* The largest groups first, each to the fold that has least of its classes so far. */
static void deal_groups(Arena *arena, Random *random, const Dealt *dealt, size_t n_folds, size_t *fold_of) {
    size_t count = count_dealt(dealt), n_groups = dealt->keys[KEY_GROUP].count, n_classes = dealt->n_classes;
    double *keys = arena_array(arena, n_groups, sizeof *keys),
           *filled = arena_array(arena, n_folds, n_classes * sizeof *filled);
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    if (arena->failed)
        return;
    for (size_t group = 0; group < n_groups; group++)
        keys[group] = random_uniform(random);
    for (size_t i = 0; i < count; i++)
        keys[key_at(dealt, KEY_GROUP, i)]++;
    for (size_t i = 0; i < count; i++)
        order[i] = (Ranked){keys[key_at(dealt, KEY_GROUP, i)], i};
    ranking_sort(order, count);
    for (size_t first = 0, end = 0, n_dealt = 0; first < count; first = end, n_dealt++) {
        while (end < count && order[end].key == order[first].key)
            end++;
        size_t best = n_dealt; /* no fold stays empty */
        double least = INFINITY;
        for (size_t fold = 0; n_dealt >= n_folds && fold < n_folds; fold++) {
            double clash = 0;
            for (size_t i = first; i < end; i++)
                clash += filled[fold * n_classes + class_of_row(dealt->starts, order[i].index)];
            best = clash < least ? fold : best;
            least = fmin(least, clash);
        }
        for (size_t i = first; i < end; i++) {
            size_t c = class_of_row(dealt->starts, order[i].index);
            filled[best * n_classes + c] += 1 / (double)(dealt->starts[c + 1] - dealt->starts[c]);
            fold_of[dealt->rows[order[i].index]] = best;
        }
    }
}

/* One period more than there are folds, of about equally many rows. The first is only trained on. */
static void deal_periods(Arena *arena, const Dealt *dealt, size_t n_folds, size_t *fold_of) {
    size_t count = count_dealt(dealt), period = 0;
    bool has_groups = dealt->keys[KEY_GROUP].of_row != NULL;
    size_t *first_periods = arena_array(arena, dealt->keys[KEY_GROUP].count, sizeof(size_t)); /* from 1 */
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    if (arena->failed)
        return;
    for (size_t i = 0; i < count; i++)
        order[i] = (Ranked){-(double)key_at(dealt, KEY_TIME, i), i};
    ranking_sort(order, count);
    for (size_t i = 0; i < count; i++) {
        bool is_due =
            i * (n_folds + 1) >= (period + 1) * count || (period == 0 && order[i].key == order[count - 1].key);
        period += i > 0 && order[i].key != order[i - 1].key && is_due;
        size_t *first = has_groups ? &first_periods[key_at(dealt, KEY_GROUP, order[i].index)] : &(size_t){0};
        *first = *first ? *first : period + 1;
        fold_of[dealt->rows[order[i].index]] = *first != period + 1 ? NEVER_USED
                                               : period == 0        ? NEVER_HELD_OUT
                                                                    : period - 1;
    }
}

bool folds_deal(Arena *arena, Random *random, Dealt dealt, size_t n_folds, size_t *fold_of) {
    if (key_varies(&dealt, KEY_TIME)) {
        deal_periods(arena, &dealt, n_folds, fold_of);
        return true;
    }
    if (key_varies(&dealt, KEY_GROUP)) {
        deal_groups(arena, random, &dealt, n_folds, fold_of);
        return false;
    }
    for (size_t c = 0; c < dealt.n_classes; c++)
        random_shuffle(random, dealt.rows + dealt.starts[c], dealt.starts[c + 1] - dealt.starts[c]);
    for (size_t i = 0; i < count_dealt(&dealt); i++)
        fold_of[dealt.rows[i]] = i % n_folds;
    return false;
}

/* Numbers the folds that have rows. */
static size_t close_up(size_t *fold_of, size_t count, size_t n_folds, size_t *numbers) {
    size_t kept = 0;
    for (size_t row = 0; row < count; row++)
        if (fold_of[row] < n_folds)
            numbers[fold_of[row]] = 1;
    for (size_t fold = 0; fold < n_folds; fold++)
        numbers[fold] = numbers[fold] ? kept++ : 0;
    for (size_t row = 0; row < count; row++)
        fold_of[row] = fold_of[row] < n_folds ? numbers[fold_of[row]] : fold_of[row];
    return kept;
}

bool folds_of_dataset(Run *run, Arena *arena, const Dataset *data, size_t n_folds, uint64_t seed, size_t round,
                      Folds *folds) {
    Classes classes;
    size_t *order, *fold_of = arena_buffer(arena, data->count, sizeof *fold_of),
                   *numbers = arena_array(arena, n_folds, sizeof *numbers);
    if (!classes_group(run, arena, data, &classes, &order))
        return false;
    if (classes.starts[classes.count] < 2)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "cross-validation needs at least 2 rows");
    Dealt dealt = {classes.starts, classes.count, order, data->keys};
    bool has_times = data->keys[KEY_TIME].of_row != NULL, has_keys = has_times || data->keys[KEY_GROUP].of_row;
    if (has_keys && !key_varies(&dealt, has_times ? KEY_TIME : KEY_GROUP))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s: cross-validation needs at least 2 %s", dataset_name(data),
                        has_times ? "different times" : "groups");
    for (size_t row = 0; row < data->count; row++) /* for rows of weight 0, which are only predicted */
        fold_of[row] = has_keys ? NEVER_USED : row % n_folds;
    Random random = random_stream(seed, STREAM_FOLDS, round);
    bool looks_forward = folds_deal(arena, &random, dealt, n_folds, fold_of);
    if (!run_granted(run, arena))
        return false;
    *folds = (Folds){close_up(fold_of, data->count, n_folds, numbers), fold_of, looks_forward};
    return folds->count > 0 || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                                        "%s: every group starts in the first period, so no later rows are left to "
                                        "judge; give only --group or only --time",
                                        dataset_name(data));
}

bool folds_of_split(Run *run, Arena *arena, const Dataset *data, size_t split, Folds *folds) {
    size_t *fold_of = arena_buffer(arena, data->count, sizeof *fold_of), n_trained = 0, n_tested = 0;
    for (size_t row = 0; fold_of && row < data->count; row++) {
        unsigned char role = data->splits[split * data->count + row];
        fold_of[row] = role == ACCGEN_SPLIT_TESTS ? 0 : role == ACCGEN_SPLIT_TRAINS ? NEVER_HELD_OUT : NEVER_USED;
        n_tested += role == ACCGEN_SPLIT_TESTS && dataset_weight(data, row) > 0;
        n_trained += role == ACCGEN_SPLIT_TRAINS;
    }
    *folds = (Folds){1, fold_of};
    return run_granted(run, arena) &&
           ((n_trained > 0 && n_tested > 0) ||
            RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "split %zu needs rows to train and rows to test", split));
}

bool folds_split(Run *run, Arena *arena, const Dataset *data, const Folds *folds, size_t fold, Dataset *training,
                 Dataset *held_out) {
    size_t *outside = arena_buffer(arena, data->count, sizeof *outside), n_outside = 0;
    size_t *inside = arena_buffer(arena, data->count, sizeof *inside), n_inside = 0;
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; row < data->count; row++) {
        if (folds->fold_of[row] == fold)
            inside[n_inside++] = row;
        else if (fold_trains_on(folds->looks_forward, folds->fold_of[row], fold))
            outside[n_outside++] = row;
    }
    return dataset_subset(run, arena, data, outside, n_outside, training) &&
           dataset_subset(run, arena, data, inside, n_inside, held_out);
}
