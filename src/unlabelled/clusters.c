#include "unlabelled/clusters.h"

#include "base/arena.h"

#include <math.h>
#include <string.h>

enum { RESTARTS = 3, SEED_TRIALS = 4, MOST_ITERATIONS = 15 };

/* One run of k-means. The new clusters come first. */
typedef struct {
    Run *run;
    const Clustering *problem;
    size_t wanted, n_clusters;
    Random random;
    size_t *seeds;      /* per cluster, its first row */
    size_t *cluster_of; /* per row */
    double *nearest;    /* per row: its squared distance to the nearest seed */
    double *masses;     /* per cluster */
    double *squares;    /* per cluster, then row: the squared distance to its mean */
    double loss;
} Attempt;

static const double *squares_from(const Clustering *problem, size_t row) {
    return problem->squares + row * problem->count;
}

static void add_seed(Attempt *attempt, size_t cluster, size_t row) {
    const double *squares = squares_from(attempt->problem, row);
    attempt->seeds[cluster] = row;
    for (size_t other = 0; other < attempt->problem->count; other++) {
        if (squares[other] < attempt->nearest[other] || other == row) {
            attempt->nearest[other] = squares[other];
            attempt->cluster_of[other] = cluster;
        }
    }
}

static double chance_of(const Attempt *attempt, size_t row) {
    return attempt->problem->weights[row] * (isinf(attempt->nearest[row]) ? 1 : attempt->nearest[row]);
}

static size_t draw_far_row(Attempt *attempt) {
    double left = 0;
    for (size_t row = 0; row < attempt->problem->n_free; row++)
        left += chance_of(attempt, row);
    left *= random_uniform(&attempt->random);
    size_t row = 0;
    while (row + 1 < attempt->problem->n_free && (left -= chance_of(attempt, row)) >= 0)
        row++;
    return row;
}

/* Greedy k-means++ (Arthur and Vassilvitskii 2007). */
static void choose_seeds(Attempt *attempt) {
    const Clustering *problem = attempt->problem;
    for (size_t row = 0; row < problem->count; row++)
        attempt->nearest[row] = INFINITY;
    for (size_t row = problem->n_free; row < problem->count; row++)
        add_seed(attempt, attempt->wanted + row - problem->n_free, row);
    for (size_t cluster = 0; cluster < attempt->wanted; cluster++) {
        size_t best = 0;
        double least = INFINITY;
        for (int trial = 0; trial < SEED_TRIALS; trial++) {
            size_t seed = draw_far_row(attempt);
            double loss = 0;
            for (size_t row = 0; row < problem->n_free; row++)
                loss += problem->weights[row] * fmin(attempt->nearest[row], squares_from(problem, seed)[row]);
            best = loss < least ? seed : best;
            least = fmin(least, loss);
        }
        add_seed(attempt, cluster, best);
    }
}

/* |x - mean|^2 is x's mean squared distance to the members, less half of theirs to each other. A cluster that has
 * lost its rows goes back to its seed. */
static void measure_means(Attempt *attempt) {
    const Clustering *problem = attempt->problem;
    size_t count = problem->count;
    memset(attempt->masses, 0, attempt->n_clusters * sizeof(double));
    memset(attempt->squares, 0, attempt->n_clusters * count * sizeof(double));
    for (size_t row = 0; row < count; row++)
        attempt->masses[attempt->cluster_of[row]] += problem->weights[row];
    for (size_t row = 0; row < count; row++) {
        double share = problem->weights[row] / attempt->masses[attempt->cluster_of[row]];
        double *sums = attempt->squares + attempt->cluster_of[row] * count;
        for (size_t other = 0; other < count; other++)
            sums[other] += share * squares_from(problem, row)[other];
    }
    for (size_t cluster = 0; cluster < attempt->n_clusters; cluster++) {
        double *squares = attempt->squares + cluster * count, spread = 0;
        for (size_t row = 0; row < count; row++)
            if (attempt->cluster_of[row] == cluster)
                spread += problem->weights[row] * squares[row] / (2 * attempt->masses[cluster]);
        for (size_t row = 0; row < count; row++)
            squares[row] = attempt->masses[cluster] > 0 ? squares[row] - spread
                                                        : squares_from(problem, attempt->seeds[cluster])[row];
    }
}

/* Returns whether any row moved. */
static bool assign_rows(Attempt *attempt) {
    const Clustering *problem = attempt->problem;
    bool any_moved = false;
    attempt->loss = 0;
    for (size_t row = 0; row < problem->count; row++) {
        const double *squares = attempt->squares + row;
        size_t best = attempt->cluster_of[row];
        for (size_t cluster = 0; row < problem->n_free && cluster < attempt->n_clusters; cluster++)
            best = squares[cluster * problem->count] < squares[best * problem->count] ? cluster : best;
        any_moved |= best != attempt->cluster_of[row];
        attempt->cluster_of[row] = best;
        attempt->loss += problem->weights[row] * squares[best * problem->count];
    }
    return any_moved;
}

static void make_attempt(void *context, size_t index) {
    Attempt *attempt = (Attempt *)context + index;
    choose_seeds(attempt);
    bool has_moved = true;
    for (int iteration = 0; has_moved && iteration < MOST_ITERATIONS && run_continues(attempt->run); iteration++) {
        measure_means(attempt);
        has_moved = assign_rows(attempt);
    }
}

static void pick_nearest(const Attempt *attempt, bool *is_picked, size_t *picks) {
    for (size_t cluster = 0; cluster < attempt->wanted; cluster++) {
        const double *squares = attempt->squares + cluster * attempt->problem->count;
        size_t best = SIZE_MAX;
        for (size_t row = 0; row < attempt->problem->n_free; row++)
            if (!is_picked[row] && (best == SIZE_MAX || squares[row] < squares[best]))
                best = row;
        is_picked[picks[cluster] = best] = true;
    }
}

bool pick_centres(Run *run, const Clustering *problem, size_t wanted, Random random, size_t *picks) {
    Arena arena = {0};
    size_t count = problem->count, n_clusters = wanted + count - problem->n_free;
    Attempt attempts[RESTARTS], *best = attempts;
    for (size_t i = 0; i < RESTARTS; i++)
        attempts[i] = (Attempt){run,
                                problem,
                                wanted,
                                n_clusters,
                                {random_next(&random)},
                                arena_buffer(&arena, n_clusters, sizeof(size_t)),
                                arena_array(&arena, count, sizeof(size_t)),
                                arena_buffer(&arena, count, sizeof(double)),
                                arena_buffer(&arena, n_clusters, sizeof(double)),
                                arena_buffer(&arena, n_clusters, count * sizeof(double))};
    bool *is_picked = arena_array(&arena, count, sizeof *is_picked);
    if (run_granted(run, &arena) && run_tasks(run, RESTARTS, make_attempt, attempts)) {
        for (size_t i = 1; i < RESTARTS; i++)
            best = attempts[i].loss < best->loss ? &attempts[i] : best;
        pick_nearest(best, is_picked, picks);
    }
    arena_free(&arena);
    return run_ok(run);
}
