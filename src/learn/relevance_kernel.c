/* With O = (a a' / noise - (K + 1 / curvature)^-1) / 2, summed over the outputs, the evidence's slope by anything is
 * the sum of O times the kernel's slope by it. That leaves out how the curvature follows the mode. */
#include "learn/relevance_kernel.h"

#include "base/dense.h"
#include "kernel/distances.h"

#include <math.h>

typedef struct {
    Scaling scaling;
    const Row *coded;
    Lines squares, radial; /* the distances, which have no padding; and the radial part of the kernel */
    double *half_lengths;  /* |z|^2 / 2 */
} Part;

/* The matrices are larger than the caches, so each pass does all that it can with a line. */
enum { LINES_PER_TASK = 32 };

typedef struct Pass Pass;
struct Pass {
    void (*take_line)(const Pass *pass, size_t r);
    const Lines *matrix; /* the kernel, and later O */
    const double *ones;
    const Part *part;
    double linear, radial, gamma;
    const Mode *mode;
    double *means, mean; /* of O's lines, and of those */
    Lines line_slopes;   /* per line: by the linear variance, the radial one, and gamma */
};

static void take_lines(void *context, size_t number) {
    const Pass *pass = context;
    for (size_t r = number * LINES_PER_TASK; r < smaller_size((number + 1) * LINES_PER_TASK, pass->matrix->count); r++)
        pass->take_line(pass, r);
}

static bool run_pass(Run *run, Pass *pass, void (*take_line)(const Pass *pass, size_t r)) {
    pass->take_line = take_line;
    return run_tasks(run, divide_up(pass->matrix->count, LINES_PER_TASK), take_lines, pass);
}

static bool open_pass(Run *run, Arena *arena, const Lines *matrix, Pass *pass) {
    Lines ones;
    if (!lines_new(run, arena, 1, matrix->count, &ones))
        return false;
    for (size_t c = 0; c < matrix->count; c++)
        ones.at[0][c] = 1;
    *pass = (Pass){.matrix = matrix, *ones.at};
    return true;
}

static void take_part(const Part *part, const Relevances *at, size_t coding, Pass *pass) {
    pass->part = part;
    pass->linear = at->linear[coding];
    pass->radial = at->radial[coding];
    pass->gamma = at->gammas[coding];
}

static void add_kernel_line(const Pass *pass, size_t r) {
    const Part *part = pass->part;
    const double *squares = part->squares.at[r], *halves = part->half_lengths;
    double *restrict radial = part->radial.at[r], *restrict kernel = pass->matrix->at[r];
    double gamma = pass->gamma, variance = pass->radial, linear = pass->linear;
    size_t count = pass->matrix->count;
    for (size_t c = 0; c < count; c++)
        radial[c] = -gamma * squares[c];
    lines_exponentiate(part->radial.routines, radial, count);
    for (size_t c = 0; c < count; c++) {
        radial[c] *= variance;
        kernel[c] += radial[c] + linear * (halves[r] + halves[c] - squares[c] / 2);
    }
}

static bool measure_distances(Run *run, Arena *arena, const Examples *examples, const double *ones, Part *part) {
    size_t count = examples->count;
    double *squares = arena_buffer(arena, count * count + MAX_LANES, sizeof *squares), total = 0;
    part->half_lengths = arena_buffer(arena, count, sizeof(double));
    part->squares = (Lines){count, count, arena_buffer(arena, count, sizeof(double *))};
    if (!lines_new(run, arena, count, count, &part->radial) ||
        !(part->coded = scaling_apply(run, arena, &part->scaling, true, examples->rows, count)) ||
        !squared_distances(run, part->coded, count, part->coded, count, squares))
        return false;
    memset(squares + count * count, 0, MAX_LANES * sizeof *squares);
    part->squares.routines = part->radial.routines;
    for (size_t r = 0; r < count; r++) {
        part->squares.at[r] = squares + r * count;
        total += part->half_lengths[r] = lines_dot(&part->squares, r, ones) / (double)(2 * count);
    }
    for (size_t r = 0; r < count; r++)
        part->half_lengths[r] -= total / (double)(2 * count);
    return true;
}

/* From the inverse. */
static void find_outer_line(const Pass *pass, size_t r) {
    const Lines *coefficients = &pass->mode->coefficients;
    double *line = pass->matrix->at[r], factor = -(double)larger_size(1, coefficients->count - 1) / 2;
    for (size_t c = 0; c < pass->matrix->count; c++)
        line[c] *= factor;
    for (size_t output = 0; output < coefficients->count; output++) {
        Lines one = lines_part(coefficients, output, 1);
        lines_combine(&one, &(double){one.at[0][r] / (2 * pass->mode->noise)}, line);
    }
    pass->means[r] = lines_dot(pass->matrix, r, pass->ones) / (double)pass->matrix->count;
}

/* Gives the line's slopes, and replaces its radial kernel by the M for which a coded feature's slope is z' M z. */
static void differentiate_line(const Pass *pass, size_t r) {
    const Part *part = pass->part;
    const double *outer = pass->matrix->at[r], *means = pass->means;
    double *restrict line = part->radial.at[r], *slopes = pass->line_slopes.at[r];
    double gamma = pass->gamma, linear = pass->linear, level = pass->mean - means[r];
    size_t count = pass->matrix->count;
    for (size_t c = 0; c < count; c++)
        line[c] *= outer[c];
    slopes[0] =
        linear * (2 * part->half_lengths[r] * means[r] * (double)count - lines_dot(&part->squares, r, outer) / 2);
    slopes[1] = lines_dot(&part->radial, r, pass->ones);
    slopes[2] = -gamma * lines_dot(&part->squares, r, line);
    for (size_t c = 0; c < count; c++)
        line[c] = 2 * gamma * line[c] + linear * (outer[c] - means[c] + level);
    line[r] -= 2 * gamma * slopes[1];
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
    Pass pass;
    bool ok = lines_new(run, arena, examples->count, examples->count, kernel) && open_pass(run, arena, kernel, &pass);
    for (size_t i = 0; ok && i < coding->count; i++) {
        coding_add(arena, coding, (CodingForm)i, 1, relevances->columns, &parts[i].scaling);
        take_part(&parts[i], relevances, i, &pass);
        ok = run_granted(run, arena) && measure_distances(run, arena, examples, pass.ones, &parts[i]) &&
             run_pass(run, &pass, add_kernel_line);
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
    Pass pass;
    if (!ok || !laplace_fit(run, arena, &whole, mode) || !lines_invert(run, &mode->factor, &kernel) ||
        !open_pass(run, arena, &kernel, &pass) || !lines_new(run, arena, count, 3, &pass.line_slopes))
        return false;
    pass.mode = mode;
    pass.means = means;
    ok = run_pass(run, &pass, find_outer_line);
    pass.mean = ok ? dense_sum(means, count) / (double)count : 0;
    for (size_t i = 0; ok && i < coding->count; i++) {
        take_part(&parts[i], relevances, i, &pass);
        ok = run_pass(run, &pass, differentiate_line) &&
             (coding->n_columns < 2 || add_columns(run, arena, coding, &parts[i], slopes->columns));
        for (size_t r = 0; r < count; r++) {
            slopes->linear[i] += pass.line_slopes.at[r][0];
            slopes->radial[i] += pass.line_slopes.at[r][1];
            slopes->gammas[i] += pass.line_slopes.at[r][2];
        }
    }
    double total = dense_sum(slopes->columns, coding->n_columns); /* one column's gain is the others' loss */
    for (size_t c = 0; c < coding->n_columns; c++)
        slopes->columns[c] -= relevances->columns[c] * total;
    return ok;
}
