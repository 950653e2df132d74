#include "fit/logistic.h"

#include <string.h>

enum { MOST_STEPS = 60, MOST_HALVINGS = 30, MOST_LEVERAGES = 400, MOST_GROUPS = 1000 };
enum { CURVATURES, MISSES, CHANGES, N_BY_ROW };
enum { PRECISIONS, GRADIENT, STEP, THETA, N_BY_WEIGHT };

/* A step that promises less log posterior than this is the last. */
static const double LEAST_GAIN = 1e-5;
/* The gram is taken again once the curvatures have moved by this part of their sum. */
static const double MOST_STALENESS = 0.15;
static const double LEAST_VARIANCE = 1e-10;

bool logistic_open(Run *run, Arena *arena, size_t n_first, size_t count, size_t width, const double *weights,
                   Logistic *logistic) {
    *logistic = (Logistic){run, .n_first = n_first, .weights = weights};
    logistic->values = arena_buffer(arena, count, sizeof(double));
    logistic->gram_curvatures = arena_array(arena, count, sizeof(double));
    if (!lines_new(run, arena, count, width, &logistic->x) || !lines_new(run, arena, width, width, &logistic->gram) ||
        !lines_new(run, arena, width, width, &logistic->factor) ||
        !lines_new(run, arena, N_BY_ROW, count, &logistic->by_row) ||
        !lines_new(run, arena, N_BY_WEIGHT, width, &logistic->by_weight))
        return false;
    logistic->theta = logistic->by_weight.at[THETA];
    return true;
}

/* After this part of the step. */
static double log_posterior(const Logistic *logistic, const double *means, double length) {
    const double *changes = logistic->by_row.at[CHANGES], *step = logistic->by_weight.at[STEP];
    double sum = 0;
    for (size_t i = 0; i < logistic->x.count; i++) {
        double value = logistic->values[i] + length * changes[i];
        sum += logistic->weights[i] * log_likelihood(i < logistic->n_first ? value : -value);
    }
    for (size_t j = 0; j < logistic->x.width; j++) {
        double gap = logistic->theta[j] + length * step[j] - means[j];
        sum -= logistic->by_weight.at[PRECISIONS][j] * gap * gap / 2;
    }
    return sum;
}

/* Returns whether the gram no longer suits them. */
static bool measure_rows(const Logistic *logistic) {
    double *curvatures = logistic->by_row.at[CURVATURES], moved = 0, total = 0;
    for (size_t i = 0; i < logistic->x.count; i++) {
        double p = logistic_function(logistic->values[i]);
        logistic->by_row.at[MISSES][i] = logistic->weights[i] * ((i < logistic->n_first) - p);
        curvatures[i] = logistic->weights[i] * p * (1 - p);
        moved += fabs(curvatures[i] - logistic->gram_curvatures[i]);
        total += curvatures[i];
    }
    return moved > MOST_STALENESS * total;
}

/* Returns what the step promises. */
static double find_step(const Logistic *logistic, const double *means) {
    double *gradient = logistic->by_weight.at[GRADIENT], *step = logistic->by_weight.at[STEP];
    for (size_t j = 0; j < logistic->x.width; j++)
        gradient[j] = logistic->by_weight.at[PRECISIONS][j] * (means[j] - logistic->theta[j]);
    lines_combine(&logistic->x, logistic->by_row.at[MISSES], gradient);
    lines_forward(&logistic->factor, gradient, step);
    double gain = lines_dot(&logistic->by_weight, STEP, step) / 2;
    lines_backward(&logistic->factor, step);
    for (size_t i = 0; i < logistic->x.count; i++)
        logistic->by_row.at[CHANGES][i] = lines_dot(&logistic->x, i, step);
    return gain;
}

/* Halves the step until it gains. Returns the new log posterior. */
static double take_step(Logistic *logistic, const double *means, double before) {
    double length = 1, after = log_posterior(logistic, means, length);
    for (int halvings = 0; !(after >= before) && halvings < MOST_HALVINGS; halvings++)
        after = log_posterior(logistic, means, length /= 2);
    for (size_t i = 0; i < logistic->x.count; i++)
        logistic->values[i] += length * logistic->by_row.at[CHANGES][i];
    for (size_t j = 0; j < logistic->x.width; j++)
        logistic->theta[j] += length * logistic->by_weight.at[STEP][j];
    return after;
}

bool logistic_fit(Logistic *logistic, const double *means, const double *variances, double *log_evidence) {
    double *precisions = logistic->by_weight.at[PRECISIONS], gain = INFINITY;
    for (size_t j = 0; j < logistic->x.width; j++) {
        precisions[j] = 1 / fmax(variances[j], LEAST_VARIANCE);
        logistic->theta[j] = variances[j] > 0 ? logistic->theta[j] : means[j];
    }
    for (size_t i = 0; i < logistic->x.count; i++)
        logistic->values[i] = lines_dot(&logistic->x, i, logistic->theta);
    *log_evidence = log_posterior(logistic, means, 0);
    for (int step = 0; step < MOST_STEPS && gain > LEAST_GAIN; step++) {
        bool is_stale = measure_rows(logistic);
        if (is_stale)
            memcpy(logistic->gram_curvatures, logistic->by_row.at[CURVATURES], logistic->x.count * sizeof(double));
        if ((is_stale && !lines_gram(logistic->run, &logistic->x, logistic->gram_curvatures, &logistic->gram)) ||
            ((is_stale || step == 0) && !lines_cholesky(logistic->run, &logistic->gram, precisions, &logistic->factor)))
            return false;
        gain = find_step(logistic, means);
        *log_evidence = take_step(logistic, means, *log_evidence);
    }
    for (size_t j = 0; j < logistic->x.width; j++)
        *log_evidence += log(precisions[j]) / 2 - log(logistic->factor.at[j][j]);
    return true;
}

/* With s the posterior variance of a row's value, leaving it out moves that by -miss s / (1 - curvature s). Among many
 * rows no single one matters much, so most take the mean s of the others. */
void logistic_leave_out(const Logistic *logistic, double *values) {
    size_t count = logistic->x.count, stride = divide_up(count, MOST_LEVERAGES);
    const double *curvatures = logistic->gram_curvatures;
    double *solved = logistic->by_weight.at[STEP], leverages = 0, total = 1e-300;
    measure_rows(logistic);
    for (size_t i = 0; i < count; i += stride) {
        lines_forward(&logistic->factor, logistic->x.at[i], solved);
        values[i] = lines_dot(&logistic->by_weight, STEP, solved);
        leverages += curvatures[i] * values[i];
        total += curvatures[i];
    }
    for (size_t i = 0; i < count; i++) {
        double variance = i % stride ? leverages / total : values[i];
        values[i] =
            logistic->values[i] - logistic->by_row.at[MISSES][i] * variance / fmax(0.02, 1 - curvatures[i] * variance);
    }
}

/* One Newton step without these rows, along the direction in which they pull. It is exact for copies of one row. */
static void leave_group_out(const Logistic *logistic, const Ranked *rows, size_t count, double *values) {
    double *pull = logistic->by_weight.at[GRADIENT], *step = logistic->by_weight.at[STEP], own = 0;
    memset(pull, 0, logistic->x.width * sizeof *pull);
    for (const Ranked *row = rows; row < rows + count; row++)
        for (size_t j = 0; j < logistic->x.width; j++)
            pull[j] += logistic->by_row.at[MISSES][row->index] * logistic->x.at[row->index][j];
    lines_forward(&logistic->factor, pull, step);
    double whole = lines_dot(&logistic->by_weight, STEP, step) + 1e-300;
    lines_backward(&logistic->factor, step);
    for (const Ranked *row = rows; row < rows + count; row++) {
        values[row->index] = lines_dot(&logistic->x, row->index, step);
        own += logistic->gram_curvatures[row->index] * values[row->index] * values[row->index];
    }
    for (const Ranked *row = rows; row < rows + count; row++)
        values[row->index] = logistic->values[row->index] - values[row->index] / fmax(0.02, 1 - own / whole);
}

void logistic_leave_groups_out(const Logistic *logistic, const Ranked *by_group, double *values) {
    size_t count = logistic->x.count, n_groups = 0;
    measure_rows(logistic);
    for (size_t i = 0; i < count; i++) {
        n_groups += i == 0 || by_group[i].key != by_group[i - 1].key;
        values[i] = NAN;
    }
    for (size_t first = 0, end = 0, group = 0; first < count; first = end, group++) {
        while (end < count && by_group[end].key == by_group[first].key)
            end++;
        if (group % divide_up(n_groups, MOST_GROUPS) == 0)
            leave_group_out(logistic, by_group + first, end - first, values);
    }
}
