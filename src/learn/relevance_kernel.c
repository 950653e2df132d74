/* With O = (a a' / noise - (K + 1 / curvature)^-1) / 2, summed over the outputs, the evidence's slope by anything is
 * the sum of O times the kernel's slope by it. That leaves out how the curvature follows the mode. */
#include "learn/relevance_kernel.h"

#include "base/dense.h"
#include "kernel/distances.h"

#include <math.h>

typedef struct {
    Scaling scaling;
    const Row *coded;
    Lines squares, radial; /* the distances, and the radial part of the kernel */
    double *half_lengths;  /* |z|^2 / 2 */
} Part;

static bool measure_part(Run *run, Arena *arena, const Examples *examples, double gamma, double variance, Part *part) {
    size_t count = examples->count;
    double *squares = arena_buffer(arena, count, count * sizeof *squares), total = 0;
    part->half_lengths = arena_buffer(arena, count, sizeof(double));
    if (!lines_new(run, arena, count, count, &part->radial) ||
        !(part->coded = scaling_apply(run, arena, &part->scaling, true, examples->rows, count)) ||
        !squared_distances(run, part->coded, count, part->coded, count, squares))
        return false;
    part->squares = (Lines){count, count, arena_buffer(arena, count, sizeof(double *))};
    for (size_t r = 0; !arena->failed && r < count; r++) {
        double *line = part->squares.at[r] = squares + r * count;
        total += part->half_lengths[r] = dense_sum(line, count) / (double)(2 * count);
        for (size_t c = 0; c < count; c++)
            part->radial.at[r][c] = -gamma * line[c];
        lines_exponentiate(part->radial.routines, part->radial.at[r], count);
    }
    for (size_t r = 0; !arena->failed && r < count; r++)
        part->half_lengths[r] -= total / (double)(2 * count);
    lines_mix(&part->radial, variance, 0, NULL);
    return run_granted(run, arena);
}

static void add_part(const Part *part, double linear, const Lines *kernel) {
    for (size_t r = 0; r < kernel->count; r++)
        for (size_t c = 0; c < kernel->count; c++)
            kernel->at[r][c] += part->radial.at[r][c] +
                                linear * (part->half_lengths[r] + part->half_lengths[c] - part->squares.at[r][c] / 2);
}

static bool find_outer(Run *run, Arena *arena, const Mode *mode, const Lines *outer) {
    size_t outputs = mode->coefficients.count;
    double *weights = arena_buffer(arena, outputs, sizeof *weights);
    if (!run_granted(run, arena) || !lines_invert(run, &mode->factor, outer))
        return false;
    lines_mix(outer, -(double)larger_size(1, outputs - 1) / 2, 0, NULL);
    for (size_t c = 0; c < outputs; c++)
        weights[c] = 1 / (2 * mode->noise);
    if (!lines_add_gram(run, &mode->coefficients, weights, outer))
        return false;
    lines_mirror(outer);
    return true;
}

/* Sets the part's own slopes, and replaces its radial kernel by the M for which a coded feature's slope is z' M z. */
static void differentiate_part(const Part *part, const Lines *outer, const double *outer_means, const Relevances *at,
                               size_t coding, Relevances *slopes) {
    size_t count = outer->count;
    double linear = at->linear[coding], gamma = at->gammas[coding],
           mean = dense_sum(outer_means, count) / (double)count;
    for (size_t r = 0; r < count; r++) {
        double *line = part->radial.at[r];
        for (size_t c = 0; c < count; c++)
            line[c] *= outer->at[r][c];
        double sum = dense_sum(line, count);
        slopes->radial[coding] += sum;
        slopes->gammas[coding] -= gamma * dense_dot(line, part->squares.at[r], count);
        slopes->linear[coding] += linear * (2 * part->half_lengths[r] * outer_means[r] * (double)count -
                                            dense_dot(outer->at[r], part->squares.at[r], count) / 2);
        for (size_t c = 0; c < count; c++)
            line[c] = 2 * gamma * line[c] + linear * (outer->at[r][c] - outer_means[r] - outer_means[c] + mean);
        line[r] -= 2 * gamma * sum;
    }
}

/* The coded rows, feature by feature. */
typedef struct {
    Run *run;
    const Lines *matrix;
    Features features;
    size_t *starts, *rows;
    double *values, *forms;
} Transposed;

static bool transpose(Arena *arena, const Row *rows, size_t count, Transposed *columns) {
    if (!features_of_rows(&columns->features, arena, rows, count))
        return false;
    size_t entries = rows_entries(rows, count),
           *starts = arena_array(arena, columns->features.count + 2, sizeof *starts);
    columns->starts = starts;
    columns->rows = arena_buffer(arena, entries, sizeof(size_t));
    columns->values = arena_buffer(arena, entries, sizeof(double));
    columns->forms = arena_array(arena, columns->features.count, sizeof(double));
    for (size_t r = 0; !arena->failed && r < count; r++)
        for (size_t entry = 0; entry < rows[r].count; entry++)
            starts[features_slot(&columns->features, row_index(&rows[r], entry)) + 2]++;
    for (size_t slot = 0; !arena->failed && slot < columns->features.count; slot++)
        starts[slot + 2] += starts[slot + 1];
    for (size_t r = 0; !arena->failed && r < count; r++) {
        for (size_t entry = 0; entry < rows[r].count; entry++) {
            size_t place = starts[features_slot(&columns->features, row_index(&rows[r], entry)) + 1]++;
            columns->rows[place] = r;
            columns->values[place] = row_value(&rows[r], entry);
        }
    }
    return !arena->failed;
}

enum { FEATURES_AT_ONCE = 48, SPARSE_ONE_IN = 5 };

/* Features that many rows have go through one product, and the others pair by pair. */
static void measure_forms(void *context, size_t number) {
    const Transposed *columns = context;
    size_t count = columns->matrix->count, first = number * FEATURES_AT_ONCE, n_dense = 0, dense[FEATURES_AT_ONCE];
    Arena arena = {0};
    Lines values, products;
    bool ok = run_continues(columns->run) && lines_new(columns->run, &arena, FEATURES_AT_ONCE, count, &values);
    for (size_t slot = first; ok && slot < smaller_size(first + FEATURES_AT_ONCE, columns->features.count); slot++) {
        size_t start = columns->starts[slot], end = columns->starts[slot + 1];
        bool is_dense = SPARSE_ONE_IN * (end - start) >= count;
        for (size_t a = start; is_dense && a < end; a++)
            values.at[n_dense][columns->rows[a]] = columns->values[a];
        dense[n_dense] = slot;
        n_dense += is_dense;
        for (size_t a = start; !is_dense && a < end; a++)
            for (size_t b = start; b < end; b++)
                columns->forms[slot] +=
                    columns->values[a] * columns->values[b] * columns->matrix->at[columns->rows[a]][columns->rows[b]];
    }
    values.count = n_dense;
    ok = ok && n_dense > 0 && lines_new(columns->run, &arena, count, n_dense, &products) &&
         lines_multiply_transposed(columns->run, columns->matrix, &values, &products);
    for (size_t r = 0; ok && r < count; r++)
        for (size_t i = 0; i < n_dense; i++)
            columns->forms[dense[i]] += values.at[i][r] * products.at[r][i];
    arena_free(&arena);
}

static bool add_columns(Run *run, Arena *arena, const Coding *coding, const Part *part, double *slopes) {
    Transposed columns = {run, &part->radial};
    if (!transpose(arena, part->coded, part->radial.count, &columns))
        return run_out_of_memory(run);
    if (!run_tasks(run, divide_up(columns.features.count, FEATURES_AT_ONCE), measure_forms, &columns))
        return false;
    for (size_t slot = 0; slot < columns.features.count; slot++) {
        int32_t index = columns.features.indices[slot] / MOST_RAMPS;
        slopes[coding->column_of[features_slot(&part->scaling.features, index)]] += columns.forms[slot];
    }
    return true;
}

static bool measure_parts(Run *run, Arena *arena, const Coding *coding, const Examples *examples,
                          const Relevances *relevances, Part *parts, Lines *kernel) {
    bool ok = lines_new(run, arena, examples->count, examples->count, kernel);
    for (size_t i = 0; ok && i < coding->count; i++) {
        coding_add(arena, coding, (CodingForm)i, 1, relevances->columns, &parts[i].scaling);
        ok = run_granted(run, arena) &&
             measure_part(run, arena, examples, relevances->gammas[i], relevances->radial[i], &parts[i]);
        if (ok)
            add_part(&parts[i], relevances->linear[i], kernel);
    }
    return ok;
}

bool relevances_kernel(Run *run, Arena *arena, const Coding *coding, const Examples *examples,
                       const Relevances *relevances, Lines *kernel) {
    return measure_parts(run, arena, coding, examples, relevances, (Part[N_CODINGS]){0}, kernel);
}

bool relevances_slopes(Run *run, Arena *arena, const Coding *coding, const Process *process,
                       const Relevances *relevances, Mode *mode, Relevances *slopes) {
    size_t count = process->examples.count;
    Part parts[N_CODINGS] = {0};
    Lines kernel;
    double *means = arena_buffer(arena, count, sizeof *means);
    *slopes = (Relevances){.columns = arena_array(arena, coding->n_columns, sizeof(double))};
    bool ok = measure_parts(run, arena, coding, &process->examples, relevances, parts, &kernel);
    Process whole = *process;
    whole.kernels[0] = &kernel;
    whole.variances[0] = 1;
    whole.wants_evidence = true;
    if (!ok || !laplace_fit(run, arena, &whole, mode) || !find_outer(run, arena, mode, &kernel))
        return false;
    for (size_t r = 0; r < count; r++)
        means[r] = dense_sum(kernel.at[r], count) / (double)count;
    for (size_t i = 0; ok && i < coding->count; i++) {
        differentiate_part(&parts[i], &kernel, means, relevances, i, slopes);
        ok = coding->n_columns < 2 || add_columns(run, arena, coding, &parts[i], slopes->columns);
    }
    double total = dense_sum(slopes->columns, coding->n_columns); /* one column's gain is the others' loss */
    for (size_t c = 0; c < coding->n_columns; c++)
        slopes->columns[c] -= relevances->columns[c] * total;
    return ok;
}
