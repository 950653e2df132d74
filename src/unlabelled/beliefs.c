#include "unlabelled/beliefs.h"

#include <math.h>
#include <string.h>

enum { LEAST_DEGREE = 3, MOST_DEGREE = 10, SMOOTHING_STEPS = 15 };

/* A row's farthest neighbour has the weight exp(-FALL). */
static const double FALL = 4;

/* The part of a row's belief that comes from its neighbours. */
static const double SPREAD = 0.5;

Beliefs beliefs_new(Arena *arena, size_t n_rows, size_t n_classes) {
    return (Beliefs){n_rows, n_classes, arena_array(arena, n_rows, n_classes * sizeof(double))};
}

static void normalise(double *shares, size_t count) {
    double sum = 0;
    for (size_t c = 0; c < count; c++)
        sum += shares[c];
    for (size_t c = 0; c < count; c++)
        shares[c] = sum > 0 ? shares[c] / sum : 1 / (double)count;
}

size_t beliefs_best(const Beliefs *beliefs, size_t row, double *lead) {
    const double *shares = beliefs_of(beliefs, row);
    size_t best = 0;
    double second = 0;
    for (size_t c = 1; c < beliefs->n_classes; c++) {
        second = fmax(second, fmin(shares[c], shares[best]));
        best = shares[c] > shares[best] ? c : best;
    }
    *lead = shares[best] - second;
    return best;
}

/* By insertion, the nearest first. */
static void find_nearest(const double *squares, size_t count, size_t self, size_t wanted, size_t *nearest) {
    for (size_t other = 0, found = 0; other < count; other++) {
        if (other == self || (found == wanted && squares[other] >= squares[nearest[found - 1]]))
            continue;
        size_t place = found < wanted ? found++ : found - 1;
        for (; place > 0 && squares[nearest[place - 1]] > squares[other]; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = other;
    }
}

bool graph_of_sample(Run *run, Arena *arena, const PoolSample *sample, size_t n_classes, Graph *graph) {
    size_t count = sample->count;
    size_t degree =
        smaller_size(smaller_size(MOST_DEGREE, count - 1), larger_size(LEAST_DEGREE, count / n_classes / 2));
    *graph = (Graph){degree, arena_array(arena, count, degree * sizeof(size_t)),
                     arena_buffer(arena, count, degree * sizeof(double))};
    double *totals = arena_array(arena, count, sizeof *totals);
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; degree > 0 && row < count; row++) {
        const double *squares = sample->squares + row * count;
        size_t *ends = graph->ends + row * degree;
        find_nearest(squares, count, row, degree, ends);
        for (size_t i = 0; i < degree; i++) {
            double weight = exp(-FALL * squares[ends[i]] / (squares[ends[degree - 1]] + 1e-300));
            graph->weights[row * degree + i] = weight;
            totals[row] += weight;
            totals[ends[i]] += weight;
        }
    }
    for (size_t row = 0; row < count; row++)
        for (size_t edge = row * degree; edge < (row + 1) * degree; edge++)
            graph->weights[edge] /= sqrt(totals[row] * totals[graph->ends[edge]]);
    return true;
}

static void hold_labels(const PoolSample *sample, Beliefs *beliefs) {
    for (size_t row = sample->n_unlabelled; row < sample->count; row++)
        for (size_t c = 0; c < beliefs->n_classes; c++)
            beliefs_of(beliefs, row)[c] = c == sample->class_of[row];
}

static void spread_once(const Graph *graph, const Beliefs *start, const Beliefs *from, Beliefs *to) {
    for (size_t i = 0; i < to->n_rows * to->n_classes; i++)
        to->shares[i] = (1 - SPREAD) * start->shares[i];
    for (size_t row = 0; row < to->n_rows; row++) {
        for (size_t edge = row * graph->degree; edge < (row + 1) * graph->degree; edge++) {
            size_t other = graph->ends[edge];
            for (size_t c = 0; c < to->n_classes; c++) {
                beliefs_of(to, row)[c] += SPREAD * graph->weights[edge] * beliefs_of(from, other)[c];
                beliefs_of(to, other)[c] += SPREAD * graph->weights[edge] * beliefs_of(from, row)[c];
            }
        }
    }
}

/* A shifted source crowds rows into a few classes. The square root undoes that, and leaves part of a true skew. */
static void balance_once(Beliefs *beliefs, double *totals) {
    memset(totals, 0, beliefs->n_classes * sizeof *totals);
    for (size_t row = 0; row < beliefs->n_rows; row++)
        for (size_t c = 0; c < beliefs->n_classes; c++)
            totals[c] += beliefs_of(beliefs, row)[c];
    for (size_t row = 0; row < beliefs->n_rows; row++) {
        for (size_t c = 0; c < beliefs->n_classes; c++)
            beliefs_of(beliefs, row)[c] /= sqrt(totals[c] + 1e-300);
        normalise(beliefs_of(beliefs, row), beliefs->n_classes);
    }
}

bool beliefs_smooth(Run *run, const Graph *graph, const PoolSample *sample, int balancing_rounds, Beliefs *beliefs) {
    Arena arena = {0};
    size_t bytes = beliefs->n_rows * beliefs->n_classes * sizeof(double);
    Beliefs start = beliefs_new(&arena, beliefs->n_rows, beliefs->n_classes);
    Beliefs last = beliefs_new(&arena, beliefs->n_rows, beliefs->n_classes);
    double *totals = arena_buffer(&arena, beliefs->n_classes, sizeof *totals);
    if (run_granted(run, &arena)) {
        hold_labels(sample, beliefs);
        memcpy(start.shares, beliefs->shares, bytes);
        for (int step = 0; step < SMOOTHING_STEPS && run_continues(run); step++) {
            memcpy(last.shares, beliefs->shares, bytes);
            spread_once(graph, &start, &last, beliefs);
            hold_labels(sample, beliefs);
        }
        for (size_t row = 0; row < beliefs->n_rows; row++)
            normalise(beliefs_of(beliefs, row), beliefs->n_classes);
        for (int step = 0; step < balancing_rounds; step++)
            balance_once(beliefs, totals);
    }
    arena_free(&arena);
    return run_ok(run);
}
