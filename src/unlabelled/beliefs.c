#include "unlabelled/beliefs.h"

#include <math.h>
#include <string.h>

enum { SMOOTHING_STEPS = 15, BALANCING_ROUNDS = 2 };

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

bool beliefs_smooth(Run *run, const Graph *graph, const PoolSample *sample, Beliefs *beliefs) {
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
        for (int step = 0; step < BALANCING_ROUNDS; step++)
            balance_once(beliefs, totals);
    }
    arena_free(&arena);
    return run_ok(run);
}
