#include "learn/likelihood.h"

#include <math.h>

enum { ROWS_AT_ONCE = 256 };

bool examples_pick(Arena *arena, const Examples *all, const size_t *picks, size_t count, Examples *picked) {
    *picked = (Examples){count, rows_pick(arena, all->rows, picks, count),
                         arena_pick(arena, all->targets, picks, count, sizeof(double)),
                         arena_pick(arena, all->weights, picks, count, sizeof(double))};
    return !arena->failed;
}

static double gaussian_loss(const Examples *examples, const double *values, double *slopes, double *curvatures) {
    double loss = 0;
    for (size_t r = 0; r < examples->count; r++) {
        double error = values[r] - examples->targets[r];
        slopes[r] = examples->weights[r] * error;
        loss += slopes[r] * error / 2;
        if (curvatures)
            curvatures[r] = examples->weights[r];
    }
    return loss;
}

static double softmax_loss(const Examples *examples, size_t first, const Lines *values, const Lines *slopes,
                           double *curvatures) {
    size_t count = smaller_size(ROWS_AT_ONCE, examples->count - first), n_classes = values->count;
    const double *weights = examples->weights + first;
    double tops[ROWS_AT_ONCE], totals[ROWS_AT_ONCE] = {0}, squares[ROWS_AT_ONCE] = {0}, loss = 0;
    memcpy(tops, *values->at + first, count * sizeof *tops);
    for (size_t c = 1; c < n_classes; c++)
        for (size_t r = 0; r < count; r++)
            tops[r] = values->at[c][first + r] > tops[r] ? values->at[c][first + r] : tops[r];
    for (size_t c = 0; c < n_classes; c++) {
        double *odds = slopes->at[c] + first;
        for (size_t r = 0; r < count; r++)
            odds[r] = values->at[c][first + r] - tops[r];
        lines_exponentiate(values->routines, odds, count);
        for (size_t r = 0; r < count; r++) {
            totals[r] += odds[r];
            squares[r] += odds[r] * odds[r];
        }
    }
    for (size_t r = 0; r < count; r++) {
        loss += weights[r] * (log(totals[r]) + tops[r] - values->at[(size_t)examples->targets[first + r]][first + r]);
        if (curvatures)
            curvatures[first + r] = weights[r] * (1 - squares[r] / (totals[r] * totals[r])) / (double)(n_classes - 1);
        totals[r] = weights[r] / totals[r];
    }
    for (size_t c = 0; c < n_classes; c++)
        for (size_t r = 0; r < count; r++)
            slopes->at[c][first + r] *= totals[r];
    for (size_t r = 0; r < count; r++)
        slopes->at[(size_t)examples->targets[first + r]][first + r] -= weights[r];
    return loss;
}

double likelihood_loss(const Examples *examples, const Lines *values, const Lines *slopes, double *curvatures) {
    if (values->count == 1)
        return gaussian_loss(examples, *values->at, *slopes->at, curvatures);
    double loss = 0;
    for (size_t first = 0; first < examples->count; first += ROWS_AT_ONCE)
        loss += softmax_loss(examples, first, values, slopes, curvatures);
    return loss;
}

void centre_classes(const Lines *values) {
    for (size_t r = 0; values->count > 1 && r < values->width; r++) {
        double mean = 0;
        for (size_t c = 0; c < values->count; c++)
            mean += values->at[c][r] / (double)values->count;
        for (size_t c = 0; c < values->count; c++)
            values->at[c][r] -= mean;
    }
}
