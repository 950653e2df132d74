#include "refit/sums.h"

#include "fit/logistic.h"
#include "predict/predictor.h"

#include <string.h>

enum { ROWS_AT_ONCE = 4 * TILE_ROWS_MULTIPLE, ROWS_PER_TASK = 16 * ROWS_AT_ONCE };
enum { MOST_TILED_FEATURES = 512 };
/* A product in a tile costs about as much as this many in the dense layout. */
static const double TILED_PRODUCT_COST = 2.5;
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

/* A table's rows have one value for each column of categories, where its means have many. */
static bool has_few_values(const Dataset *data, size_t n_features) {
    size_t n_rows = smaller_size(data->count, ROWS_AT_ONCE), nonzeros = 0;
    for (size_t i = 0; i < n_rows; i++)
        nonzeros += row_nonzeros(&data->rows[i * data->count / n_rows]);
    return n_features <= MOST_TILED_FEATURES && TILED_PRODUCT_COST * (double)nonzeros < (double)(n_rows * n_features);
}

static bool pack_means(MeansPair *pair, Arena *arena, const Row *means, bool is_tiled) {
    const Row *scaled = scaling_apply(pair->run, arena, &pair->scaling, !pair->is_centred, means, pair->n_means);
    PointFormat format;
    return scaled && point_format_fit(pair->run, arena, &pair->model->terms->kernel, scaled, pair->n_means, &format) &&
           (!is_tiled || point_format_tile(arena, &format) || run_out_of_memory(pair->run)) &&
           points_pack_safely(pair->run, arena, &format, scaled, pair->n_means, &pair->means);
}

/* Tiles centre nothing, so the scaling does that for the features that lie far from 0, unless that is not enough. */
static bool pack_for_data(MeansPair *pair, Arena *arena, const Row *means, const Dataset *data) {
    pair->scaling = pair->model->terms->scaling;
    if (!pack_means(pair, arena, means, false) || !has_few_values(data, pair->means.format.features.count))
        return run_ok(pair->run);
    MeansPair tiled = *pair;
    tiled.is_centred = true;
    if (!scaling_copy(arena, &pair->scaling, &tiled.scaling))
        return run_out_of_memory(pair->run);
    for (size_t slot = 0; slot < tiled.scaling.features.count; slot++)
        if (fabs(tiled.scaling.centres[slot]) < tiled.scaling.spreads[slot])
            tiled.scaling.centres[slot] = 0;
    if (pair->scaling.features.count <= MOST_TILED_FEATURES && pack_means(&tiled, arena, means, true) &&
        tiled.means.longest < 2 * pair->means.longest + 1)
        *pair = tiled;
    return run_ok(pair->run);
}

bool means_pair_open(Run *run, Arena *arena, const Model *model, const Dataset *data, size_t number, MeansPair *pair) {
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
    return pack_for_data(pair, arena, means, data) &&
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

typedef struct {
    const MeansPair *pair;
    const PairRows *rows;
    Arena *arenas; /* per batch */
} Packer;

/* Only the plain layout reads the scaled rows again. */
static void pack_batch(void *context, size_t batch) {
    const Packer *packer = context;
    const MeansPair *pair = packer->pair;
    size_t first = batch * ROWS_PER_TASK, count = smaller_size(ROWS_PER_TASK, packer->rows->count - first);
    Arena scratch = {0}, *arena = &packer->arenas[batch];
    const Row *scaled = scaling_apply(pair->run, pair->means.format.layout == LAYOUT_PLAIN ? arena : &scratch,
                                      &pair->scaling, !pair->is_centred, packer->rows->rows + first, count);
    if (scaled)
        points_pack(pair->run, arena, &pair->means.format, scaled, count, &packer->rows->batches[batch]);
    arena_free(&scratch);
}

static bool pack_batches(const MeansPair *pair, Arena *arena, PairRows *rows) {
    size_t count = divide_up(rows->count, ROWS_PER_TASK);
    Packer packer = {pair, rows, arena_array(arena, count, sizeof(Arena))};
    rows->batches = arena_buffer(arena, count, sizeof *rows->batches);
    if (!run_granted(pair->run, arena))
        return false;
    run_tasks(pair->run, count, pack_batch, &packer);
    for (size_t batch = 0; batch < count; batch++)
        arena_adopt(arena, &packer.arenas[batch]);
    return run_ok(pair->run);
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
    return measure_others(pair, arena, rows) && pack_batches(pair, arena, rows);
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
    const size_t *picks; /* rising, or NULL for all the rows */
    size_t count;
    void (*take)(const struct Sweep *sweep, size_t first, size_t count, void *const *lines);
    const double *point, *coefficients; /* the second are padded */
    Lines out;
} Sweep;

static size_t row_of(const Sweep *sweep, size_t place) {
    return sweep->picks ? sweep->picks[place] : place;
}

/* How many of the sweep's rows lie in earlier batches. */
static size_t places_before(const Sweep *sweep, size_t batch) {
    size_t count = sweep->picks ? 0 : smaller_size(sweep->count, batch * ROWS_PER_TASK);
    while (count < sweep->count && row_of(sweep, count) < batch * ROWS_PER_TASK)
        count++;
    return count;
}

static void sweep_batch(void *context, size_t batch) {
    const Sweep *sweep = context;
    const MeansPair *pair = sweep->pair;
    Run *run = pair->run;
    Arena room = {0};
    void *lines[ROWS_AT_ONCE];
    columns_lines(&room, &pair->columns, ROWS_AT_ONCE, lines);
    for (size_t first = places_before(sweep, batch), end = places_before(sweep, batch + 1);
         first < end && run_granted(run, &room) && run_continues(run); first += ROWS_AT_ONCE) {
        size_t count = smaller_size(ROWS_AT_ONCE, end - first), points[ROWS_AT_ONCE];
        for (size_t i = 0; i < count; i++)
            points[i] = row_of(sweep, first + i) - batch * ROWS_PER_TASK;
        if (columns_compute(run, &pair->columns, (Selection){&sweep->rows->batches[batch], points, 0, count}, lines))
            sweep->take(sweep, first, count, lines);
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
    ok = ok && run_tasks(pair->run, n_tasks, sweep_batch, &sweep);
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
    return run_tasks(pair->run, divide_up(rows->count, ROWS_PER_TASK), sweep_batch, &sweep);
}
