#include "refit/sums.h"

#include "fit/logistic.h"
#include "predict/predictor.h"

#include <string.h>

enum { ROWS_AT_ONCE = 4 * TILE_ROWS_MULTIPLE, ROWS_PER_TASK = 16 * ROWS_AT_ONCE };
/* In units of the noise. A larger error counts by its size, and not by its square. */
static const double HUBER_BEND = 2;

static size_t vector_of(const MeansPair *pair, size_t mean) {
    const size_t *starts = pair->model->terms->starts;
    size_t n_first = starts[pair->first + 1] - starts[pair->first];
    return mean < n_first ? starts[pair->first] + mean : starts[pair->second] + mean - n_first;
}

double *means_pair_coefficient(const MeansPair *pair, size_t mean) {
    const Term *term = pair->model->terms;
    size_t vector = vector_of(pair, mean);
    bool is_first = vector < term->starts[pair->first + 1];
    return &term->coefficients[coefficient_index(pair->model->n_classes, vector, is_first ? pair->first : pair->second,
                                                 is_first ? pair->second : pair->first)];
}

static bool has_classes(const MeansPair *pair) {
    return type_is_classifier((int)pair->model->type);
}

bool means_pair_open(Run *run, Arena *arena, const Model *model, size_t number, MeansPair *pair) {
    const Term *term = model->terms;
    *pair = (MeansPair){run, model};
    if (number >= pair_count(model->n_classes) || term->kernel.kind != KERNEL_RBF ||
        (has_classes(pair) ? !model->sigmoid_a : !type_is_regression((int)model->type)))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the model has no such pair with a radial term and probabilities");
    while (pair_index(model->n_classes, pair->first, model->n_classes - 1) < number)
        pair->first++;
    pair->second = pair->first + 1 + number - pair_index(model->n_classes, pair->first, pair->first + 1);
    pair->n_means = term->starts[pair->first + 1] - term->starts[pair->first] + term->starts[pair->second + 1] -
                    term->starts[pair->second];
    pair->slope = has_classes(pair) ? -model->sigmoid_a[number] : 1;
    pair->intercept = has_classes(pair) ? -model->sigmoid_b[number] : 0;
    Row *means = arena_buffer(arena, pair->n_means, sizeof *means);
    if (!run_granted(run, arena) || pair->n_means == 0)
        return run_ok(run);
    for (size_t j = 0; j < pair->n_means; j++)
        means[j] = term->vectors[vector_of(pair, j)];
    const Row *scaled = scaling_apply(run, arena, &term->scaling, true, means, pair->n_means);
    PointFormat format;
    return scaled && point_format_fit(run, arena, &term->kernel, scaled, pair->n_means, &format) &&
           points_pack_safely(run, arena, &format, scaled, pair->n_means, &pair->means) &&
           columns_pack(run, arena, (Selection){&pair->means, NULL, 0, pair->n_means}, &pair->columns);
}

typedef struct {
    size_t number;
    double *values;
} PairValues;

static void note_value(void *context, const RowDecisions *row) {
    const PairValues *pair = context;
    pair->values[row->number] = row->values[pair->number];
}

static bool measure_others(const MeansPair *pair, Arena *arena, const PairRows *rows) {
    const Model *model = pair->model;
    Model others = {.type = model->type,
                    .n_classes = model->n_classes,
                    .n_terms = model->n_terms - 1,
                    .terms = model->terms + 1,
                    .rho = arena_array(arena, pair_count(model->n_classes), sizeof(double))};
    PairValues values = {pair_index(model->n_classes, pair->first, pair->second), rows->others};
    return run_granted(pair->run, arena) &&
           (others.n_terms == 0 || model_decide(pair->run, &others, rows->rows, rows->count, note_value, &values));
}

bool pair_rows_take(const MeansPair *pair, Arena *arena, const Dataset *data, PairRows *rows) {
    size_t most = data->count;
    double *room = arena_array(arena, 4 * most, sizeof *room);
    Row *kept = arena_buffer(arena, most, sizeof *kept);
    if (!run_granted(pair->run, arena))
        return false;
    *rows = (PairRows){0, kept, room, room + most, room + 2 * most, room + 3 * most};
    for (size_t r = 0; r < most; r++) {
        double label = data->labels[r];
        bool is_first = has_classes(pair) && label == pair->model->labels[pair->first];
        rows->rows[rows->count] = data->rows[r];
        rows->targets[rows->count] = has_classes(pair) ? is_first : label;
        rows->weights[rows->count] = dataset_weight(data, r);
        rows->count += dataset_weight(data, r) > 0 &&
                       (!has_classes(pair) || is_first || label == pair->model->labels[pair->second]);
    }
    return measure_others(pair, arena, rows);
}

bool all_rows_ask(const MeansPair *pair, AllRows all, const double *point, size_t size, double *sums) {
    return all.summer(all.user, pair_index(pair->model->n_classes, pair->first, pair->second), point, size, sums) ==
               0 ||
           RUN_FAIL(pair->run, ACCGEN_CANCELLED, "cancelled");
}

double loss_at(const MeansPair *pair, const double *point, double target, double value, double *slope) {
    if (has_classes(pair)) {
        double log_odds = pair->slope * value + pair->intercept;
        *slope = pair->slope * (logistic_function(log_odds) - target);
        return -log_likelihood(target > 0 ? log_odds : -log_odds);
    }
    double noise = point[pair->n_means + AT_NOISE], error = (value - target) / noise;
    double bent = fmax(-HUBER_BEND, fmin(error, HUBER_BEND));
    *slope = bent / noise;
    return bent * (error - bent / 2);
}

double loss_curvature(const MeansPair *pair, const double *point, double target, double value) {
    if (has_classes(pair)) {
        double p = logistic_function(pair->slope * value + pair->intercept);
        return pair->slope * pair->slope * p * (1 - p);
    }
    double noise = point[pair->n_means + AT_NOISE];
    return fmin(1, HUBER_BEND * noise / fabs(value - target)) / (noise * noise);
}

/* Hands on the kernel's values for a few rows at a time. */
typedef struct Sweep {
    const MeansPair *pair;
    const PairRows *rows;
    const size_t *picks; /* or NULL for all the rows */
    size_t count;
    void (*take)(const struct Sweep *sweep, size_t first, size_t count, void *const *lines);
    const double *point, *coefficients; /* the second are padded */
    Lines out;
} Sweep;

static void sweep_some(void *context, size_t task) {
    const Sweep *sweep = context;
    const MeansPair *pair = sweep->pair;
    Run *run = pair->run;
    size_t end = smaller_size(sweep->count, (task + 1) * ROWS_PER_TASK);
    Arena room = {0};
    void *lines[ROWS_AT_ONCE];
    columns_lines(&room, &pair->columns, ROWS_AT_ONCE, lines);
    for (size_t first = task * ROWS_PER_TASK; first < end && run_granted(run, &room) && run_continues(run);
         first += ROWS_AT_ONCE) {
        size_t count = smaller_size(ROWS_AT_ONCE, end - first);
        Row rows[ROWS_AT_ONCE];
        for (size_t i = 0; i < count; i++)
            rows[i] = sweep->rows->rows[sweep->picks ? sweep->picks[first + i] : first + i];
        Arena arena = {0};
        Points points;
        const Row *scaled = scaling_apply(run, &arena, &pair->model->terms->scaling, true, rows, count);
        if (scaled && points_pack(run, &arena, &pair->means.format, scaled, count, &points) &&
            columns_compute(run, &pair->columns, (Selection){&points, NULL, 0, count}, lines))
            sweep->take(sweep, first, count, lines);
        arena_free(&arena);
    }
    arena_free(&room);
}

static void add_rows(const Sweep *sweep, size_t first, size_t count, void *const *lines) {
    const MeansPair *pair = sweep->pair;
    const PairRows *rows = sweep->rows;
    const Routines *routines = pair->means.format.routines;
    double *sums = sweep->out.at[first / ROWS_PER_TASK], *further = sums + pair->n_means, slopes[ROWS_AT_ONCE];
    const double *weights = sweep->point + pair->n_means;
    for (size_t i = 0, r = first; i < count; i++, r++) {
        rows->values[r] = routines->dot(lines[i], sweep->coefficients, pair->n_means) +
                          weights[AT_FACTOR] * rows->others[r] + weights[AT_OFFSET];
        further[SUM_LOSS] +=
            rows->weights[r] * loss_at(pair, sweep->point, rows->targets[r], rows->values[r], &slopes[i]);
        slopes[i] *= rows->weights[r];
        further[AT_FACTOR] += slopes[i] * rows->others[r];
        further[AT_OFFSET] += slopes[i];
        size_t side = has_classes(pair) && rows->targets[r] == 0;
        further[SUM_WEIGHTS + side] += rows->weights[r];
        further[SUM_ROWS + side]++;
    }
    routines->accumulate((const void *const *)lines, slopes, count, 0, pair->n_means, sums);
}

bool pair_rows_sum(const MeansPair *pair, const PairRows *rows, const double *point, double *sums) {
    Arena arena = {0};
    size_t n_tasks = divide_up(rows->count, ROWS_PER_TASK), size = pair->n_means + N_FURTHER;
    double *coefficients = arena_array(&arena, pair->n_means + MAX_LANES, sizeof *coefficients);
    Sweep sweep = {pair, rows, NULL, rows->count, add_rows, point, coefficients};
    bool ok = lines_new(pair->run, &arena, n_tasks, size, &sweep.out);
    if (ok)
        memcpy(coefficients, point, pair->n_means * sizeof *point);
    ok = ok && run_tasks(pair->run, n_tasks, sweep_some, &sweep);
    memset(sums, 0, size * sizeof *sums);
    for (size_t task = 0; ok && task < n_tasks; task++)
        for (size_t j = 0; j < size; j++)
            sums[j] += sweep.out.at[task][j];
    arena_free(&arena);
    return ok;
}

static void copy_rows(const Sweep *sweep, size_t first, size_t count, void *const *lines) {
    size_t n_means = sweep->pair->n_means;
    for (size_t i = 0; i < count; i++) {
        double *line = sweep->out.at[first + i];
        for (size_t j = 0; j < n_means; j++)
            line[j] = real_get(lines[i], j, sweep->pair->means.format.is_double);
        line[n_means + AT_FACTOR] = sweep->rows->others[sweep->picks[first + i]];
        line[n_means + AT_OFFSET] = 1;
    }
}

bool pair_rows_design(const MeansPair *pair, const PairRows *rows, const size_t *picks, const Lines *design) {
    Sweep sweep = {pair, rows, picks, design->count, copy_rows, .out = *design};
    return run_tasks(pair->run, divide_up(design->count, ROWS_PER_TASK), sweep_some, &sweep);
}
