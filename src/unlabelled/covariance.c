#include "unlabelled/covariance.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "learn/likelihood.h"

#include <math.h>
#include <string.h>

static const double LEVEL_VARIANCE = 1, TREND_VARIANCE = 1.5, LOCAL_VARIANCE = 1, GRAPH_VARIANCE = 0.4;

/* The trend is a radial kernel that is so much wider, in squared distance. A linear one would favour wild rows. */
enum { WIDTH_OF_TREND = 5 };

enum { GRAPH_STEPS = 6, STRIP_WIDTH = 64 };

/* Keeps the logarithm of a belief finite. */
static const double LEAST_BELIEF = 0.01;

/* ---- The graph's part ---- */

typedef struct {
    Run *run;
    const Graph *graph;
    const Lines *covariance;
} Diffusion;

/* to = (I + the graph's weights) from */
static void diffuse_once(const Graph *graph, const Lines *from, const Lines *to) {
    lines_mix(to, 0, 1, from);
    for (size_t row = 0; row < to->count; row++) {
        for (size_t edge = row * graph->degree; edge < (row + 1) * graph->degree; edge++) {
            size_t other = graph->ends[edge];
            to->routines->mix(to->at[row], 1, graph->weights[edge], from->at[other], to->width);
            to->routines->mix(to->at[other], 1, graph->weights[edge], from->at[row], to->width);
        }
    }
}

/* Some columns of that matrix's power, which stay in the cache. */
static void diffuse_strip(void *context, size_t strip) {
    const Diffusion *diffusion = context;
    size_t count = diffusion->covariance->count, first = strip * STRIP_WIDTH;
    size_t width = smaller_size(STRIP_WIDTH, count - first);
    Arena arena = {0};
    Lines powers[2];
    if (lines_new(diffusion->run, &arena, count, width, &powers[0]) &&
        lines_new(diffusion->run, &arena, count, width, &powers[1])) {
        for (size_t column = 0; column < width; column++)
            powers[0].at[first + column][column] = 1;
        for (size_t step = 0; step < GRAPH_STEPS; step++)
            diffuse_once(diffusion->graph, &powers[step % 2], &powers[1 - step % 2]);
        for (size_t row = 0; row < count; row++)
            memcpy(diffusion->covariance->at[row] + first, powers[GRAPH_STEPS % 2].at[row], width * sizeof(double));
    }
    arena_free(&arena);
}

/* The kernel of a random walk, with the same variance at every row. `room` is one line. */
static bool set_graph_part(Run *run, const Graph *graph, double *room, const Lines *covariance) {
    size_t count = covariance->count;
    if (!run_tasks(run, divide_up(count, STRIP_WIDTH), diffuse_strip, &(Diffusion){run, graph, covariance}))
        return false;
    for (size_t row = 0; row < count; row++)
        room[row] = sqrt(GRAPH_VARIANCE / covariance->at[row][row]);
    for (size_t row = 0; row < count; row++)
        for (size_t other = 0; other < count; other++)
            covariance->at[row][other] *= room[row] * room[other];
    return true;
}

/* ---- The radial parts ---- */

/* The geometric mean of some, which far rows move little. */
static double usual_square(const PoolSample *sample) {
    enum { PAIRS_PER_ROW = 16 };
    double logarithms = 0, n_pairs = 0;
    for (size_t row = 0; row < sample->count; row++) {
        for (size_t other = row - smaller_size(row, PAIRS_PER_ROW); other < row; other++) {
            double square = sample->squares[row * sample->count + other];
            logarithms += square > 0 ? log(square) : 0;
            n_pairs += square > 0;
        }
    }
    return n_pairs > 0 ? exp(logarithms / n_pairs) : sample->variance + 1e-300;
}

static void add_radial_parts(const PoolSample *sample, double *room, const Lines *covariance) {
    size_t count = sample->count;
    double width = WIDTH_OF_TREND * usual_square(sample);
    for (size_t row = 0; row < count; row++) {
        for (size_t other = 0; other < count; other++)
            room[other] = -sample->squares[row * count + other] / width;
        lines_exponentiate(covariance->routines, room, count);
        for (size_t other = 0; other < count; other++) {
            double trend = room[other], local = 1;
            for (int power = 0; power < WIDTH_OF_TREND; power++)
                local *= trend;
            covariance->at[row][other] += LEVEL_VARIANCE + TREND_VARIANCE * trend + LOCAL_VARIANCE * local;
        }
    }
}

bool covariance_of_rows(Run *run, Arena *arena, const PoolSample *sample, size_t n_classes, Lines *covariance) {
    Arena scratch = {0};
    Graph graph;
    Lines room;
    bool ok = lines_new(run, arena, sample->count, sample->count, covariance) &&
              lines_new(run, &scratch, 1, sample->count, &room) &&
              graph_of_sample(run, &scratch, sample, larger_size(1, n_classes), &graph) &&
              set_graph_part(run, &graph, *room.at, covariance);
    if (ok)
        add_radial_parts(sample, *room.at, covariance);
    arena_free(&scratch);
    return ok;
}

/* ---- The slope ---- */

/* Less their means over the classes and over the rows. */
static void set_log_odds(const Beliefs *beliefs, const Lines *odds) {
    for (size_t c = 0; c < odds->count; c++) {
        for (size_t row = 0; row < odds->width; row++)
            odds->at[c][row] = log(beliefs_of(beliefs, row)[c] + LEAST_BELIEF);
        double mean = dense_sum(odds->at[c], odds->width) / (double)odds->width;
        for (size_t row = 0; row < odds->width; row++)
            odds->at[c][row] -= mean;
    }
    centre_classes(odds);
}

bool covariance_add_slope(Run *run, const Beliefs *beliefs, double variance, const Lines *covariance) {
    Arena arena = {0};
    Lines odds, transposed;
    bool ok = lines_new(run, &arena, beliefs->n_classes, beliefs->n_rows, &odds) &&
              lines_new(run, &arena, beliefs->n_rows, beliefs->n_classes, &transposed);
    if (ok) {
        set_log_odds(beliefs, &odds);
        double factor = variance / (lines_inner(&odds, &odds) / (double)odds.width + 1e-9);
        for (size_t c = 0; c < odds.count; c++)
            for (size_t row = 0; row < odds.width; row++)
                transposed.at[row][c] = factor * odds.at[c][row];
        ok = lines_add_product(run, &transposed, reals_of(&odds), covariance);
    }
    arena_free(&arena);
    return ok;
}
