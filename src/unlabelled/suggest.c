/* Picks the typical row of each cluster that has no label yet. Rows are clustered on their features and on the beliefs
 * about their classes together, and doubtful rows weigh more. */
#include "unlabelled/unlabelled.h"

#include "base/dense.h"
#include "unlabelled/beliefs.h"
#include "unlabelled/clusters.h"

#include <math.h>
#include <stdlib.h>

/* A large count is met in batches, each from its own rows. */
enum { MOST_ROWS = 2000, MOST_PICKS = 300, MOST_LABELLED = 500 };

/* More than adapt's, as a class that gets no label costs more than one that gets too many. */
enum { BALANCING_ROUNDS = 3 };

/* Of the beliefs' mean squared distance, over that of the features. */
static const double BELIEF_WEIGHT = 0.4;

/* Of the rows' weights. The rest is equal, since the models may be sure and wrong. */
static const double PART_OF_DOUBT = 0.8;

/* Under plain distances each far row takes a cluster, and its label says little of the others. So they are measured
 * as an RBF kernel sees them, whose width is the geometric mean of some. */
static void bound_distances(Run *run, PoolSample *sample) {
    enum { PAIRS_PER_ROW = 16 };
    size_t count = sample->count;
    double logarithms = 0, n_pairs = 0;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a - smaller_size(a, PAIRS_PER_ROW); b < a; b++) {
            logarithms += sample->squares[a * count + b] > 0 ? log(sample->squares[a * count + b]) : 0;
            n_pairs += sample->squares[a * count + b] > 0;
        }
    }
    double width = n_pairs > 0 ? exp(logarithms / n_pairs) : sample->variance + 1e-300;
    sample->variance = 0;
    for (size_t a = 0; a < count && run_continues(run); a++) {
        for (size_t b = 0; b < a; b++) {
            double bounded = -expm1(-sample->squares[a * count + b] / width);
            sample->squares[a * count + b] = sample->squares[b * count + a] = bounded;
            sample->variance += bounded / (double)(count * count);
        }
    }
}

static double belief_distance(const Beliefs *beliefs, size_t a, size_t b) {
    double sum = 0;
    for (size_t c = 0; c < beliefs->n_classes; c++) {
        double gap = beliefs_of(beliefs, a)[c] - beliefs_of(beliefs, b)[c];
        sum += gap * gap;
    }
    return sum;
}

static void add_belief_distances(Run *run, const Beliefs *beliefs, PoolSample *sample) {
    size_t count = sample->count;
    double variance = dense_dot(beliefs->shares, beliefs->shares, count * beliefs->n_classes) / (double)count;
    for (size_t c = 0; c < beliefs->n_classes; c++) {
        double mean = 0;
        for (size_t row = 0; row < count; row++)
            mean += beliefs_of(beliefs, row)[c] / (double)count;
        variance -= mean * mean;
    }
    double factor = variance > 1e-12 ? BELIEF_WEIGHT * sample->variance / variance : 0;
    for (size_t a = 0; a < count && run_continues(run); a++)
        for (size_t b = 0; b < a; b++)
            sample->squares[b * count + a] = sample->squares[a * count + b] += factor * belief_distance(beliefs, a, b);
}

static void weigh_by_doubt(const Beliefs *beliefs, size_t count, double *weights) {
    double mean = 0, lead;
    for (size_t row = 0; row < count; row++) {
        beliefs_best(beliefs, row, &lead);
        weights[row] = 1 - lead + 1e-6;
        mean += weights[row] / (double)count;
    }
    for (size_t row = 0; row < count; row++)
        weights[row] = 1 - PART_OF_DOUBT + PART_OF_DOUBT * weights[row] / mean;
}

static bool take_in_beliefs(Run *run, Arena *arena, const RowPool *pool, PoolSample *sample, double *weights) {
    Beliefs beliefs;
    Graph graph;
    if (pool->classes.count < 2)
        return true;
    if (!beliefs_of_models(run, arena, pool, sample, &beliefs) ||
        !graph_of_sample(run, arena, sample, beliefs.n_classes, &graph) ||
        !beliefs_smooth(run, &graph, sample, BALANCING_ROUNDS, &beliefs))
        return false;
    add_belief_distances(run, &beliefs, sample);
    weigh_by_doubt(&beliefs, sample->n_unlabelled, weights);
    return run_ok(run);
}

typedef struct {
    const size_t *rows; /* of the pool's unlabelled ones */
    size_t n_rows, n_picks;
    Random random;
} Batch;

static bool pick_batch(Run *run, Arena *arena, const RowPool *pool, const Batch *batch, size_t *picks) {
    Dataset candidates;
    PoolSample sample;
    if (!dataset_subset(run, arena, &pool->unlabelled, batch->rows, batch->n_rows, &candidates) ||
        !pool_sample_measure(run, arena, pool, &candidates, MOST_LABELLED, &sample))
        return false;
    double *weights = arena_buffer(arena, sample.count, sizeof *weights);
    if (!weights)
        return run_out_of_memory(run);
    bound_distances(run, &sample);
    /* A labelled row weighs as much as a cluster, so that its own stays near it. */
    double usual_mass = (double)candidates.count / (double)(batch->n_picks + sample.count - candidates.count);
    for (size_t row = 0; row < sample.count; row++)
        weights[row] = row < candidates.count ? 1 : usual_mass;
    bool ok = take_in_beliefs(run, arena, pool, &sample, weights) &&
              pick_centres(run, &(Clustering){sample.count, candidates.count, sample.squares, weights}, batch->n_picks,
                           batch->random, picks);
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
        Batch batch = {
            order + first, smaller_size(end - first, MOST_ROWS), end_pick - first_pick, {random_next(&random)}};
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
