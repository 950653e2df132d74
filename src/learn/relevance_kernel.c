/* With O = (a a' / noise - (K + 1 / curvature)^-1) / 2, summed over the outputs, the evidence's slope by anything is
 * the sum of O times the kernel's slope by it. That leaves out how the curvature follows the mode. */
#include "learn/relevance_kernel.h"

#include "base/dense.h"
#include "kernel/columns.h"
#include "learn/quadratic_forms.h"

#include <math.h>

/* One coding's part of the kernel. */
typedef struct {
    double linear, radial, gamma;
    Scaling scaling;
    const Row *coded;
    Lines closeness;      /* -|z - z'|^2 / 2, as the block kernel's reals */
    Lines half_lengths;   /* one line of |z|^2 / 2 */
    QuadraticForms forms; /* where there are columns to weigh */
} Part;

/* The matrices are larger than the caches, so a task does all that it can with a strip of their lines. */
enum { STRIP = 2 * TILE_ROWS_MULTIPLE };

typedef struct {
    Run *run;
    size_t count, n_parts;
    Part parts[N_CODINGS];
    Lines ones, matrix; /* the second is the kernel, and later O */
    const Mode *mode;
    Lines offsets;      /* one line: O less those of its line and its column is centred */
    Lines strip_slopes; /* per strip and part: by the linear variance, the radial one, and gamma */
} Measure;

static size_t strip_size(const Measure *measure, size_t number) {
    return smaller_size(STRIP, measure->count - number * STRIP);
}

static bool run_strips(Measure *measure, Task task) {
    return run_tasks(measure->run, divide_up(measure->count, STRIP), task, measure);
}

static void add_line(const Lines *lines, size_t r, double factor, double *sums) {
    Lines one = lines_part(lines, r, 1);
    lines_combine(&one, &factor, sums);
}

/* The radial kernel's line r, without its variance. */
static void radial_line(const Measure *measure, const Part *part, size_t r, double *line) {
    memset(line, 0, measure->count * sizeof *line);
    add_line(&part->closeness, r, 2 * part->gamma, line);
    lines_exponentiate(measure->ones.routines, line, measure->count);
}

static void fill_kernel_strip(void *context, size_t number) {
    const Measure *measure = context;
    Arena arena = {0};
    Lines room;
    size_t count = lines_new(measure->run, &arena, 1, measure->count, &room) ? strip_size(measure, number) : 0;
    for (size_t r = number * STRIP; r < number * STRIP + count; r++) {
        double *line = memset(measure->matrix.at[r], 0, lines_size(&room) * sizeof(double));
        for (const Part *part = measure->parts; part < measure->parts + measure->n_parts; part++) {
            radial_line(measure, part, r, *room.at);
            add_line(&room, 0, part->radial, line);
            add_line(&part->closeness, r, part->linear, line);
            add_line(&part->half_lengths, 0, part->linear, line);
            add_line(&measure->ones, 0, part->linear * part->half_lengths.at[0][r], line);
        }
    }
    arena_free(&arena);
}

static bool measure_closeness(Run *run, Arena *arena, const Lines *ones, Part *part) {
    size_t count = ones->width;
    Arena scratch = {0};
    PointFormat format;
    Points points;
    Columns columns;
    void **lines = arena_buffer(arena, count, sizeof *lines);
    bool ok = point_format_fit(run, &scratch, &(Kernel){.kind = KERNEL_CLOSENESS}, part->coded, count, &format) &&
              points_pack_safely(run, &scratch, &format, part->coded, count, &points) &&
              columns_pack(run, &scratch, (Selection){&points, NULL, 0, count}, &columns) &&
              ((lines && columns_lines(arena, &columns, count, lines)) || run_out_of_memory(run)) &&
              columns_compute_square(run, &columns, lines) && lines_new(run, arena, 1, count, &part->half_lengths);
    arena_free(&scratch);
    if (!ok)
        return false;
    part->closeness = (Lines){count, count, (double **)lines, points.format.routines};
    double *halves = *part->half_lengths.at;
    for (size_t r = 0; r < count; r++)
        halves[r] = -lines_dot(&part->closeness, r, *ones->at) / (double)count;
    add_line(ones, 0, -dense_sum(halves, count) / (double)(2 * count), halves);
    return true;
}

static bool measure_kernel(Run *run, Arena *arena, const Coding *coding, const Examples *examples,
                           const Relevances *relevances, Measure *measure) {
    size_t count = examples->count;
    *measure = (Measure){run, count, coding->count};
    bool ok =
        lines_buffer(run, arena, count, count, &measure->matrix) && lines_new(run, arena, 1, count, &measure->ones);
    for (size_t c = 0; ok && c < count; c++)
        measure->ones.at[0][c] = 1;
    for (size_t i = 0; ok && i < coding->count; i++) {
        Part *part = &measure->parts[i];
        *part = (Part){relevances->linear[i], relevances->radial[i], relevances->gammas[i]};
        coding_add(arena, coding, (CodingForm)i, 1, relevances->columns, &part->scaling);
        ok = run_granted(run, arena) &&
             (part->coded = scaling_apply(run, arena, &part->scaling, true, examples->rows, count)) &&
             measure_closeness(run, arena, &measure->ones, part);
    }
    return ok && run_strips(measure, fill_kernel_strip);
}

bool relevances_kernel(Run *run, Arena *arena, const Coding *coding, const Examples *examples,
                       const Relevances *relevances, Lines *kernel) {
    Measure measure;
    bool ok = measure_kernel(run, arena, coding, examples, relevances, &measure);
    *kernel = measure.matrix;
    return ok;
}

/* From the inverse. */
static void find_outer_strip(void *context, size_t number) {
    const Measure *measure = context;
    const Lines *coefficients = &measure->mode->coefficients;
    Lines strip = lines_part(&measure->matrix, number * STRIP, strip_size(measure, number)), own;
    Arena arena = {0};
    bool ok = lines_new(measure->run, &arena, strip.count, coefficients->count, &own);
    for (size_t r = 0; ok && r < strip.count; r++)
        for (size_t output = 0; output < coefficients->count; output++)
            own.at[r][output] = coefficients->at[output][number * STRIP + r] / (2 * measure->mode->noise);
    lines_mix(&strip, -(double)larger_size(1, coefficients->count - 1) / 2, 0, NULL);
    for (size_t r = 0; ok && r < strip.count; r++) {
        lines_combine(coefficients, own.at[r], strip.at[r]);
        measure->offsets.at[0][number * STRIP + r] = lines_dot(&strip, r, *measure->ones.at) / (double)measure->count;
    }
    arena_free(&arena);
}

/* Adds the slopes of line r, and gives that line of the M for which a coded feature's slope is z' M z. */
static void differentiate_line(const Measure *measure, const Part *part, size_t r, const Lines *room, double *slopes) {
    const double *restrict outer = measure->matrix.at[r];
    double *restrict line = *room->at;
    radial_line(measure, part, r, line);
    for (size_t c = 0; c < measure->count; c++)
        line[c] *= outer[c];
    double sum = part->radial * lines_dot(room, 0, *measure->ones.at);
    slopes[0] += part->linear * (2 * part->half_lengths.at[0][r] * lines_dot(&measure->ones, 0, outer) +
                                 lines_dot(&part->closeness, r, outer));
    slopes[1] += sum;
    slopes[2] += 2 * part->gamma * part->radial * lines_dot(&part->closeness, r, line);
    Lines of_outer = lines_part(&measure->matrix, r, 1);
    lines_mix(room, 2 * part->gamma * part->radial, part->linear, &of_outer);
    add_line(&measure->offsets, 0, -part->linear, line);
    add_line(&measure->ones, 0, -part->linear * measure->offsets.at[0][r], line);
    line[r] -= 2 * part->gamma * sum;
}

static void differentiate_strip(void *context, size_t number) {
    const Measure *measure = context;
    Arena arena = {0};
    Lines strip;
    bool ok = run_continues(measure->run) &&
              lines_new(measure->run, &arena, strip_size(measure, number), measure->count, &strip);
    for (size_t i = 0; ok && i < measure->n_parts; i++) {
        const Part *part = &measure->parts[i];
        for (size_t r = 0; r < strip.count; r++) {
            Lines room = lines_part(&strip, r, 1);
            differentiate_line(measure, part, number * STRIP + r, &room, measure->strip_slopes.at[number] + 3 * i);
        }
        ok = !part->forms.rows || forms_take_strip(measure->run, &part->forms, number, &strip);
    }
    arena_free(&arena);
}

static void gather_slopes(const Measure *measure, const Coding *coding, Relevances *slopes) {
    for (size_t i = 0; i < coding->count; i++) {
        const Part *part = &measure->parts[i];
        for (size_t strip = 0; strip < measure->strip_slopes.count; strip++) {
            slopes->linear[i] += measure->strip_slopes.at[strip][3 * i];
            slopes->radial[i] += measure->strip_slopes.at[strip][3 * i + 1];
            slopes->gammas[i] += measure->strip_slopes.at[strip][3 * i + 2];
        }
        for (size_t slot = 0; slot < part->forms.features.count; slot++) {
            int32_t index = part->forms.features.indices[slot] / MOST_RAMPS;
            slopes->columns[coding->column_of[features_slot(&part->scaling.features, index)]] +=
                forms_value(&part->forms, slot);
        }
    }
}

bool relevances_slopes(Run *run, Arena *arena, const Coding *coding, const Process *process,
                       const Relevances *relevances, Mode *mode, Relevances *slopes) {
    size_t count = process->examples.count;
    Measure measure;
    Process whole = *process;
    whole.kernels[0] = &measure.matrix;
    whole.variances[0] = 1;
    /* The curvature at an earlier step's mode is near enough, and saves a factorisation. */
    whole.wants_evidence = !process->start || process->mean->count == 1;
    *slopes = (Relevances){.columns = memset(slopes->columns, 0, coding->n_columns * sizeof(double))};
    bool ok = measure_kernel(run, arena, coding, &process->examples, relevances, &measure) &&
              laplace_fit(run, arena, &whole, mode) && lines_invert(run, &mode->factor, &measure.matrix) &&
              lines_new(run, arena, 1, count, &measure.offsets) &&
              lines_new(run, arena, divide_up(count, STRIP), 3 * coding->count, &measure.strip_slopes);
    for (size_t i = 0; ok && coding->n_columns > 1 && i < coding->count; i++)
        ok = forms_open(run, arena, measure.parts[i].coded, count, STRIP, &measure.parts[i].forms);
    measure.mode = mode;
    if (!ok || !run_strips(&measure, find_outer_strip))
        return false;
    add_line(&measure.ones, 0, -dense_sum(*measure.offsets.at, count) / (double)(2 * count), *measure.offsets.at);
    if (!run_strips(&measure, differentiate_strip))
        return false;
    gather_slopes(&measure, coding, slopes);
    double total = dense_sum(slopes->columns, coding->n_columns); /* one column's gain is the others' loss */
    for (size_t c = 0; c < coding->n_columns; c++)
        slopes->columns[c] -= relevances->columns[c] * total;
    return true;
}
