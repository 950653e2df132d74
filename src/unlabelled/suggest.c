/* Picks the rows whose labels would leave an update least in doubt about all the rows. */
#include "unlabelled/unlabelled.h"

#include "base/random.h"
#include "unlabelled/covariance.h"
#include "unlabelled/least_variance.h"

#include <math.h>
#include <stdlib.h>

/* A large count is met in batches, each from its own rows. */
enum { MOST_ROWS = 2000, MOST_PICKS = 300, MOST_LABELLED = 500 };

enum { EXCHANGES_PER_PICK = 2, MOST_EXCHANGES = 200 };

/* A label's variance beside the covariance: always, and more under full caution. */
static const double LEAST_NOISE = 0.02, NOISE_OF_CAUTION = 2.5;

/* Of the beliefs, under full caution. It is spread over all classes, since models may be sure and wrong. */
static const double EQUAL_PART = 0.55;

/* Above rounding, for models that are sure of every row. */
static const double LEAST_DOUBT = 1e-6;

/* From 0 to 1. Two classes often overlap, as a risk's do. Then it takes several labels to learn one thing, and picks
 * at the boundary say little once it moves. Many classes mostly lie apart, and labels show where they meet. */
static double caution_of(const RowPool *pool) {
    enum { POWER_OF_CLASSES = 5, LABELS_PER_CLASS_TO_HALVE = 2 };
    double n_classes = (double)pool->classes.count, labels = pool->teacher ? (double)pool->labelled.count : 0;
    return pow(2 / n_classes, POWER_OF_CLASSES) / (1 + labels / (LABELS_PER_CLASS_TO_HALVE * n_classes));
}

/* The curvature of the row's loss, which is 1 where all classes are equally likely. An error in the log odds costs in
 * proportion to it, and a label says as much about them. */
static double doubt_of(const Beliefs *beliefs, size_t row, double equal_part) {
    double n_classes = (double)beliefs->n_classes, squares = 0;
    for (size_t c = 0; c < beliefs->n_classes; c++)
        squares += pow((1 - equal_part) * beliefs_of(beliefs, row)[c] + equal_part / n_classes, 2);
    return (1 - squares) / (1 - 1 / n_classes);
}

/* Of the usable sources. Without true log odds and a record of skill, one must show its worth and its slope on the
 * labels, and doubtful rows alone cannot show those. */
static double unproven_share(const Request *request) {
    double usable = 0, unproven = 0;
    for (const Source *source = request->sources; source < request->sources + request->n_sources; source++) {
        usable += source->flaw == SOURCE_USED;
        unproven += source->flaw == SOURCE_USED && !(source->has_log_odds && source->skill > 0);
    }
    return unproven / fmax(1, usable);
}

static bool take_in_beliefs(Run *run, Arena *arena, const RowPool *pool, const PoolSample *sample,
                            const Experiment *experiment) {
    Beliefs beliefs;
    if (!beliefs_of_models(run, arena, pool, sample, &beliefs))
        return false;
    double caution = caution_of(pool), mean = 0;
    for (size_t row = 0; row < sample->n_unlabelled; row++) {
        experiment->weights[row] = doubt_of(&beliefs, row, caution * EQUAL_PART);
        mean += experiment->weights[row] / (double)sample->n_unlabelled;
    }
    /* Without caution, sure rows need this weight, or a class that no model knows would never be found. */
    for (size_t row = 0; row < sample->n_unlabelled; row++)
        experiment->weights[row] += (1 - caution) * mean + LEAST_DOUBT;
    for (size_t row = 0; row < sample->count; row++)
        experiment->noises[row] += caution * NOISE_OF_CAUTION / doubt_of(&beliefs, row, EQUAL_PART);
    /* One slope serves all the classes' functions. */
    double slope_variance = unproven_share(&pool->request) / (double)(beliefs.n_classes - 1);
    return slope_variance == 0 || covariance_add_slope(run, &beliefs, slope_variance, &experiment->covariance);
}

static bool pose_experiment(Run *run, Arena *arena, const RowPool *pool, const Dataset *candidates,
                            Experiment *experiment) {
    Arena scratch = {0};
    PoolSample sample;
    bool ok = pool_sample_measure(run, &scratch, pool, candidates, MOST_LABELLED, &sample);
    if (ok) {
        *experiment = (Experiment){.n_unlabelled = sample.n_unlabelled,
                                   .noises = arena_buffer(arena, sample.count, sizeof(double)),
                                   .weights = arena_buffer(arena, sample.count, sizeof(double))};
        ok = covariance_of_rows(run, arena, &sample, pool->classes.count, &experiment->covariance);
    }
    for (size_t row = 0; ok && row < sample.count; row++) {
        experiment->noises[row] = LEAST_NOISE;
        experiment->weights[row] = row < sample.n_unlabelled;
    }
    ok = ok && (pool->classes.count < 2 || take_in_beliefs(run, &scratch, pool, &sample, experiment));
    arena_free(&scratch);
    return ok;
}

typedef struct {
    const size_t *rows; /* of the pool's unlabelled ones */
    size_t n_rows, n_picks;
} Batch;

static bool pick_batch(Run *run, Arena *arena, const RowPool *pool, const Batch *batch, size_t *picks) {
    Dataset candidates;
    Experiment experiment;
    size_t n_exchanges = smaller_size(EXCHANGES_PER_PICK * batch->n_picks, MOST_EXCHANGES);
    bool ok = dataset_subset(run, arena, &pool->unlabelled, batch->rows, batch->n_rows, &candidates) &&
              pose_experiment(run, arena, pool, &candidates, &experiment) &&
              least_variance_pick(run, &experiment, batch->n_picks, n_exchanges, picks);
    for (size_t i = 0; ok && i < batch->n_picks; i++)
        picks[i] = candidates.places[picks[i]];
    return ok;
}

static int compare_sizes(const void *a, const void *b) {
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    return (left > right) - (left < right);
}

static bool pick_all(Run *run, Arena *arena, const RowPool *pool, size_t count, size_t *picks) {
    size_t n_rows = pool->unlabelled.count, n_batches = divide_up(count, MOST_PICKS);
    size_t *order = arena_buffer(arena, n_rows, sizeof *order);
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; row < n_rows; row++)
        order[row] = row;
    Random random = random_stream(pool->request.settings->seed, STREAM_CLUSTERS, 0);
    random_shuffle(&random, order, n_rows);

    for (size_t b = 0; b < n_batches && run_ok(run); b++) {
        size_t first_pick = b * count / n_batches, end_pick = (b + 1) * count / n_batches;
        size_t first = first_pick * n_rows / count, end = end_pick * n_rows / count;
        Batch batch = {order + first, smaller_size(end - first, MOST_ROWS), end_pick - first_pick};
        Arena scratch = {0};
        pick_batch(run, &scratch, pool, &batch, picks + first_pick);
        arena_free(&scratch);
        run_advance(run, 1 / (double)n_batches);
    }
    if (run_ok(run))
        qsort(picks, count, sizeof *picks, compare_sizes);
    return run_ok(run);
}

bool suggest_rows(Run *run, const Request *request, const Dataset *labelled, size_t count, size_t *picks) {
    if (count == 0)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the count must be at least 1");
    Arena arena = {0};
    RowPool pool;
    bool ok = row_pool_open(run, &arena, request, labelled, &pool) &&
              (count <= pool.unlabelled.count ||
               RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the count is %zu, and %s has only %zu rows without a label", count,
                        dataset_name(request->data), pool.unlabelled.count)) &&
              pick_all(run, &arena, &pool, count, picks);
    row_pool_close(&pool);
    arena_free(&arena);
    return ok;
}
