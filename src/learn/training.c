#include "learn/training.h"

#include "base/dense.h"
#include "base/ranking.h"

#include <math.h>

enum { SAMPLED_ROWS = 1000 };
/* A class gets at least this part of an equal share of the sample. */
static const double LEAST_PART = 0.5;

/* A wild value lies this many times as far from the median as all others, and as the bulk's edge does. A hundredth of
 * the values may be wild, or two, among enough to tell. */
static const double WILD_GAP = 3, WILD_REACH = 8, BULK = 0.9;
enum { LEAST_ROWS_FOR_WILD = 10 };

static void warn_of_wild(Run *run, const Plan *plan, const Dataset *data, size_t row, double counted) {
    run_say(run, ACCGEN_EVENT_WARNING, "%s, %s %zu: the value %g is far from all others, so it counts as %.3g",
            dataset_name(data), data->file ? "line" : "row", dataset_place(data, plan->origins[row]),
            plan->targets[row], counted);
}

static bool find_wild_values(Run *run, Arena *arena, const Plan *plan, const Dataset *data, bool holds_all,
                             Units *units) {
    size_t count = plan->count, n_wild = 0;
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    if (!run_granted(run, arena) || count < LEAST_ROWS_FOR_WILD)
        return run_ok(run);
    for (size_t r = 0; r < count; r++)
        order[r] = (Ranked){plan->targets[r], r};
    ranking_select(order, count, count / 2);
    double median = order[count / 2].key;
    for (size_t r = 0; r < count; r++)
        order[r].key = fabs(order[r].key - median);
    ranking_sort(order, count);
    double edge = order[(size_t)ceil((1 - BULK) * (double)count)].key;
    for (size_t i = 0; edge > 0 && i < larger_size(2, count / 100); i++)
        if (order[i].key > WILD_REACH * edge && order[i].key > WILD_GAP * order[i + 1].key)
            n_wild = i + 1;
    double reach = order[n_wild].key * (holds_all ? 1 : WILD_GAP);
    if (edge > 0 && (n_wild > 0 || !holds_all)) {
        units->least = median - reach;
        units->greatest = median + reach;
    }
    for (const Ranked *wild = order; wild < order + n_wild; wild++)
        warn_of_wild(run, plan, data, wild->index,
                     plan->targets[wild->index] < median ? units->least : units->greatest);
    return true;
}

static void standardise_values(const Plan *plan, Training *training) {
    Examples *held = &training->held;
    double total = dense_sum(held->weights, held->count), mean = 0, length = 0;
    for (size_t r = 0; r < held->count; r++)
        held->targets[r] = units_standardise(&training->units, plan->targets[r]);
    for (size_t r = 0; r < held->count; r++)
        mean += held->weights[r] / total * (held->targets[r] - *held->targets);
    mean += *held->targets;
    for (size_t r = 0; r < held->count; r++)
        length = hypot(length, sqrt(held->weights[r] / total) * (held->targets[r] - mean));
    training->units.level = mean;
    training->units.spread = length > 0 ? length : fmax(fabs(mean), 1);
    for (size_t r = 0; r < held->count; r++)
        held->targets[r] = units_standardise(&training->units, plan->targets[r]);
}

/* The data's weights say how rows count beside each other, so their mean becomes 1. Classes' weights play no part,
 * since probabilities follow the real shares. `stands_for` gets the rows that each row stands for. */
static bool weigh_rows(Arena *arena, const Plan *plan, const Dataset *data, const double *shares, double *stands_for,
                       Training *training) {
    const double *parts = plan_has_groups(plan) ? plan_independence(arena, plan) : NULL;
    double *weights = training->held.weights, given = 0;
    for (size_t r = 0; !arena->failed && r < plan->count; r++) {
        stands_for[r] = shares ? 1 / shares[plan->origins[r]] : 1;
        given += weights[r] = stands_for[r] * dataset_weight(data, plan->origins[r]);
        training->n_rows += stands_for[r];
    }
    for (size_t r = 0; !arena->failed && r < plan->count; r++)
        weights[r] *= training->n_rows / given * (parts ? parts[r] : 1);
    training->units.weight = arena->failed ? 1 : dense_sum(weights, plan->count) / given;
    return !arena->failed;
}

bool training_resample(Arena *arena, const Plan *plan, size_t n_wanted, Random *random, Training *training) {
    const double *stands_for = training->stands_for;
    training->log_shares = arena_array(arena, training->n_outputs, sizeof(double));
    size_t *picks = training->origins = arena_buffer(arena, plan->count, sizeof *picks), count = 0;
    for (size_t c = 0; !arena->failed && c < training->n_outputs; c++) {
        size_t first = plan->classes.starts[c], size = class_size(&plan->classes, c);
        double n_rows = dense_sum(stands_for + first, size);
        double wanted = (double)n_wanted * fmax(n_rows / training->n_rows, LEAST_PART / (double)plan->n_own_classes);
        size_t taken = smaller_size(size, (size_t)ceil(wanted));
        for (size_t i = 0; i < taken; i++)
            picks[count++] = first + random_stratified(random, i, taken, size);
        training->log_shares[c] = size > 0 ? log((double)taken / n_rows) : 0;
    }
    training->n_sampled = count;
    double usual = log((double)count / training->n_rows);
    for (size_t c = 0; !arena->failed && c < training->n_outputs; c++)
        training->log_shares[c] -= class_size(&plan->classes, c) > 0 ? usual : 0;
    if (arena->failed || !examples_pick(arena, &training->held, picks, count, &training->sample))
        return false;
    for (size_t i = 0; i < count; i++)
        training->sample.weights[i] /= stands_for[picks[i]];
    return true;
}

bool training_of_plan(Run *run, Arena *arena, const Plan *plan, const Dataset *data, const double *shares,
                      uint64_t seed, Training *training) {
    size_t count = plan->count, n_outputs = plan->targets ? 1 : plan->classes.count;
    *training = (Training){n_outputs,
                           {0, 1, -INFINITY, INFINITY},
                           .held = {count, plan->rows, arena_buffer(arena, count, sizeof(double)),
                                    arena_buffer(arena, count, sizeof(double))},
                           .n_own = count};
    double *stands_for = training->stands_for = arena_buffer(arena, count, sizeof *stands_for);
    if (arena->failed || !weigh_rows(arena, plan, data, shares, stands_for, training))
        return run_out_of_memory(run);
    for (size_t c = 0; c < plan->classes.count; c++)
        for (size_t r = plan->classes.starts[c]; r < plan->classes.starts[c + 1]; r++)
            training->held.targets[r] = (double)c;
    if (plan->targets && !find_wild_values(run, arena, plan, data, !shares, &training->units))
        return false;
    if (plan->targets)
        standardise_values(plan, training);
    Random random = random_stream(seed, STREAM_SAMPLE, 0);
    return training_resample(arena, plan, SAMPLED_ROWS, &random, training) || run_out_of_memory(run);
}

static bool append_examples(Arena *arena, const Examples *further, double factor, Examples *all) {
    Examples own = *all;
    size_t count = own.count + further->count;
    *all = (Examples){count, arena_buffer(arena, count, sizeof(Row)), arena_buffer(arena, count, sizeof(double)),
                      arena_buffer(arena, count, sizeof(double))};
    for (size_t r = 0; !arena->failed && r < count; r++) {
        const Examples *from = r < own.count ? &own : further;
        size_t place = r < own.count ? r : r - own.count;
        all->rows[r] = from->rows[place];
        all->targets[r] = from->targets[place];
        all->weights[r] = from->weights[place] * (r < own.count ? 1 : factor);
    }
    return !arena->failed;
}

/* A further example is never held out. Nor is a class's only row, unless other classes have none either. */
static bool deal_folds(Arena *arena, const Plan *plan, size_t n_own, uint64_t seed, Training *training) {
    const Examples *sample = &training->sample;
    size_t n_classes = training->n_outputs, *fold_of = arena_buffer(arena, sample->count, sizeof *fold_of);
    size_t *starts = arena_array(arena, n_classes + 1, sizeof *starts),
           *rows = arena_buffer(arena, n_own, sizeof *rows);
    size_t *origins = arena_pick(arena, plan->origins, training->origins, n_own, sizeof *origins);
    if (arena->failed)
        return false;
    for (size_t r = 0; r < sample->count; r++)
        fold_of[r] = NEVER_HELD_OUT;
    for (size_t r = 0; r < n_own; r++) {
        rows[r] = r;
        starts[n_classes > 1 ? (size_t)sample->targets[r] + 1 : 1]++;
    }
    for (size_t c = 0; c < n_classes; c++)
        starts[c + 1] += starts[c];
    Random random = random_stream(seed, STREAM_FOLDS, 0);
    /* Where classes are absent by chance, folds that spread each class evenly would favour those that are present. */
    bool expects_absence = plan->classes.count > plan->n_own_classes && n_own == sample->count;
    Dealt dealt = {expects_absence ? (size_t[]){0, n_own} : starts, expects_absence ? 1 : n_classes, rows, plan->keys,
                   origins};
    bool looks_forward = folds_deal(arena, &random, dealt, N_FOLDS, fold_of);
    for (size_t c = 0; !expects_absence && c < n_classes; c++)
        if (starts[c + 1] - starts[c] == 1)
            fold_of[starts[c]] = NEVER_HELD_OUT;
    training->folds = (Folds){N_FOLDS, fold_of, looks_forward};
    training->has_keys = looks_forward || plan_has_groups(plan);
    return !arena->failed;
}

bool training_complete(Run *run, Arena *arena, const Plan *plan, const Examples *further, uint64_t seed,
                       Training *training) {
    size_t n_own = training->sample.count;
    return (append_examples(arena, further, 1, &training->held) &&
            append_examples(arena, further, (double)n_own / training->n_rows, &training->sample) &&
            deal_folds(arena, plan, n_own, seed, training)) ||
           run_out_of_memory(run);
}
