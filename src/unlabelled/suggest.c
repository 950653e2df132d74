/* Picks the rows whose labels would leave an update least in doubt about all the rows (Yu, Bi and Tresp 2006). */
#include "unlabelled/unlabelled.h"

#include "base/random.h"
#include "unlabelled/covariance.h"
#include "unlabelled/least_variance.h"

#include <math.h>
#include <stdlib.h>

/* A large count is met in batches, each from its own rows. */
enum { MOST_ROWS = 2000, MOST_PICKS = 300, MOST_LABELLED = 500 };

enum { EXCHANGES_PER_PICK = 2, MOST_EXCHANGES = 200 };

/* Beside the covariance. Two classes often overlap, as a risk's do, and then it takes several labels to learn one
 * thing. Many classes mostly lie apart, so that noise falls by a power of their number. */
static const double LEAST_NOISE = 0.02, NOISE_OF_TWO_CLASSES = 2.5, FALL_OF_NOISE = 5;

/* Of the beliefs, since the models may be sure and wrong, or the world may move. */
static const double EQUAL_PART = 0.55;

/* Per class. So many labels halve that part and that noise, since the beliefs then show where the classes meet. */
static const double LABELS_TO_HALVE = 2;

/* The curvature of the row's loss, which is 1 where all classes are equally likely. An error in the log odds costs in
 * proportion to it, and a label says as much about them. */
static double doubt_of(const Beliefs *beliefs, size_t row, double equal_part) {
    double n_classes = (double)beliefs->n_classes, squares = 0;
    for (size_t c = 0; c < beliefs->n_classes; c++)
        squares += pow((1 - equal_part) * beliefs_of(beliefs, row)[c] + equal_part / n_classes, 2);
    return (1 - squares) / (1 - 1 / n_classes);
}

/* Of the usable sources. The labels must find the slope of such a one, and doubtful rows alone cannot show it. */
static double share_without_log_odds(const Request *request) {
    double usable = 0, without = 0;
    for (const Source *source = request->sources; source < request->sources + request->n_sources; source++) {
        usable += source->flaw == SOURCE_USED;
        without += source->flaw == SOURCE_USED && !source->has_log_odds;
    }
    return without / fmax(1, usable);
}

static bool take_in_beliefs(Run *run, Arena *arena, const RowPool *pool, const PoolSample *sample,
                            const Experiment *experiment) {
    Beliefs beliefs;
    if (!beliefs_of_models(run, arena, pool, sample, &beliefs))
        return false;
    double n_classes = (double)beliefs.n_classes, labels = pool->teacher ? (double)pool->labelled.count : 0;
    double caution = 1 / (1 + labels / (LABELS_TO_HALVE * n_classes));
    double noise = caution * NOISE_OF_TWO_CLASSES * pow(2 / n_classes, FALL_OF_NOISE);
    for (size_t row = 0; row < sample->count; row++) {
        double doubt = doubt_of(&beliefs, row, caution * EQUAL_PART);
        experiment->weights[row] *= doubt;
        experiment->noises[row] += noise / doubt;
    }
    /* One slope serves all the classes' functions. */
    double slope_variance = share_without_log_odds(&pool->request) / (n_classes - 1);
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
