/* With O = (a a' / noise - (K + 1 / curvature)^-1) / 2, summed over the outputs, the evidence's slope by anything is
 * the sum of O times the kernel's slope by it. That leaves out how the curvature follows the mode. */
#include "learn/relevance_kernel.h"

#include "base/dense.h"

#include <math.h>

/* One coding's part of the kernel. Distances, and the linear variance, are in units in which gamma is 1 / 2. */
typedef struct {
    double linear, radial;
    const CodedPoints *coded;
    Reals closeness;     /* -|z - z'|^2 / 2 */
    float *half_lengths; /* |z|^2 / 2 */
    Lines forms;         /* per strip and slot, where there are columns to weigh */
} Part;

/* The matrices are larger than the caches, so a task does all that it can with a strip of their lines. They are in
 * floats, as the block kernel gives the distances. */
typedef struct {
    Run *run;
    size_t count, n_parts;
    const Routines *routines;
    Part parts[N_CODINGS];
    float *zeros, *ones;
    Reals matrix; /* the kernel, and later O */
    Reals inverse, coefficients;
    double noise;
    float *offsets;     /* O less those of its line and its column is centred */
    Lines strip_slopes; /* per strip and part: by the linear variance, the radial one, and gamma */
} Measure;

static size_t strip_size(const Measure *measure, size_t number) {
    return smaller_size(PANEL_STRIP, measure->count - number * PANEL_STRIP);
}

static bool run_strips(Measure *measure, Task task) {
    return run_tasks(measure->run, divide_up(measure->count, PANEL_STRIP), task, measure);
}

static float *new_line(Arena *arena, const Measure *measure) {
    return arena_array(arena, round_up(measure->count, MAX_LANES), sizeof(float));
}

static void add_line(const Measure *measure, double factor, const float *line, float *sums) {
    measure->routines->mix(sums, 1, factor, line, measure->count);
}

static double inner(const Measure *measure, const float *a, const float *b) {
    return measure->routines->inner(a, b, measure->count);
}

/* From the means of a symmetric matrix's lines, to what centres it if taken off each line and column. */
static void halve_grand_mean(const Measure *measure, float *means) {
    add_line(measure, -inner(measure, means, measure->ones) / (double)(2 * measure->count), measure->ones, means);
}

/* The radial kernel's line r, without its variance. */
static void radial_line(const Measure *measure, const Part *part, size_t r, float *line) {
    measure->routines->mix(line, 0, M_LOG2E, part->closeness.at[r], measure->count);
    measure->routines->finish(&(Finish){FINISH_GAUSSIAN}, 0, measure->zeros, line, measure->count);
    memset(line + measure->count, 0, (round_up(measure->count, MAX_LANES) - measure->count) * sizeof *line);
}

static void fill_kernel_strip(void *context, size_t number) {
    const Measure *measure = context;
    Arena arena = {0};
    float *room = new_line(&arena, measure);
    size_t count = run_granted(measure->run, &arena) ? strip_size(measure, number) : 0;
    for (size_t r = number * PANEL_STRIP; r < number * PANEL_STRIP + count; r++) {
        float *line = memset(measure->matrix.at[r], 0, measure->count * sizeof *line);
        for (const Part *part = measure->parts; part < measure->parts + measure->n_parts; part++) {
            radial_line(measure, part, r, room);
            add_line(measure, part->radial, room, line);
            add_line(measure, part->linear, part->closeness.at[r], line);
            add_line(measure, part->linear, part->half_lengths, line);
            add_line(measure, part->linear * (double)part->half_lengths[r], measure->ones, line);
        }
    }
    arena_free(&arena);
}

static bool measure_lengths(Arena *arena, const Measure *measure, Part *part) {
    part->half_lengths = new_line(arena, measure);
    if (!run_granted(measure->run, arena))
        return false;
    for (size_t r = 0; r < measure->count; r++)
        part->half_lengths[r] = (float)(-inner(measure, part->closeness.at[r], measure->ones) / (double)measure->count);
    halve_grand_mean(measure, part->half_lengths);
    return true;
}

static bool measure_kernel(Run *run, Arena *arena, const CodedSample *sample, const Relevances *relevances,
                           Measure *measure) {
    size_t count = sample->count;
    *measure = (Measure){run, count, sample->coding->count, routines_for(run, false)};
    measure->zeros = new_line(arena, measure);
    measure->ones = new_line(arena, measure);
    bool ok = reals_buffer(run, arena, count, count, false, &measure->matrix);
    for (size_t c = 0; ok && c < count; c++)
        measure->ones[c] = 1;
    for (size_t i = 0; ok && i < measure->n_parts; i++) {
        Part *part = &measure->parts[i];
        *part = (Part){relevances->linear[i] / (2 * relevances->gammas[i]), relevances->radial[i], &sample->in[i]};
        ok = coded_closeness(run, arena, part->coded, relevances->columns, relevances->gammas[i], &part->closeness) &&
             measure_lengths(arena, measure, part);
    }
    return ok && run_strips(measure, fill_kernel_strip);
}

bool relevances_kernel(Run *run, Arena *arena, const CodedSample *sample, const Relevances *relevances, Reals *kernel) {
    Measure measure;
    bool ok = measure_kernel(run, arena, sample, relevances, &measure);
    *kernel = measure.matrix;
    return ok;
}

static void find_outer_strip(void *context, size_t number) {
    const Measure *measure = context;
    const Reals *coefficients = &measure->coefficients;
    for (size_t r = number * PANEL_STRIP; r < number * PANEL_STRIP + strip_size(measure, number); r++) {
        float *line = measure->matrix.at[r];
        reals_set_line(&measure->matrix, r, -(double)larger_size(1, coefficients->count - 1) / 2, &measure->inverse, r);
        for (size_t output = 0; output < coefficients->count; output++)
            add_line(measure, reals_get(coefficients, output, r) / (2 * measure->noise), coefficients->at[output],
                     line);
        measure->offsets[r] = (float)(inner(measure, line, measure->ones) / (double)measure->count);
    }
}

/* Adds the slopes of line r, and gives that line of the M for which a coded feature's slope is z' M z. */
static void differentiate_line(const Measure *measure, const Part *part, size_t r, float *line, double *slopes) {
    const float *outer = measure->matrix.at[r], *closeness = part->closeness.at[r];
    radial_line(measure, part, r, line);
    measure->routines->multiply(line, outer, measure->count);
    double sum = part->radial * inner(measure, line, measure->ones);
    slopes[0] += part->linear * (2 * (double)part->half_lengths[r] * inner(measure, outer, measure->ones) +
                                 inner(measure, closeness, outer));
    slopes[1] += sum;
    slopes[2] += part->radial * inner(measure, closeness, line);
    measure->routines->mix(line, part->radial, part->linear, outer, measure->count);
    add_line(measure, -part->linear, measure->offsets, line);
    add_line(measure, -part->linear * (double)measure->offsets[r], measure->ones, line);
    line[r] -= (float)sum;
}

static void differentiate_strip(void *context, size_t number) {
    const Measure *measure = context;
    Arena arena = {0};
    Reals strip;
    bool ok = run_continues(measure->run) &&
              reals_buffer(measure->run, &arena, strip_size(measure, number), measure->count, false, &strip);
    for (size_t i = 0; ok && i < measure->n_parts; i++) {
        const Part *part = &measure->parts[i];
        for (size_t r = 0; r < strip.count; r++)
            differentiate_line(measure, part, number * PANEL_STRIP + r, strip.at[r],
                               measure->strip_slopes.at[number] + 3 * i);
        ok = !part->forms.at ||
             forms_add_strip(measure->run, &part->coded->forms, number * PANEL_STRIP, &strip, part->forms.at[number]);
    }
    arena_free(&arena);
}

static void gather_slopes(const Measure *measure, const Coding *coding, const Relevances *relevances,
                          Relevances *slopes) {
    for (size_t i = 0; i < coding->count; i++) {
        const Part *part = &measure->parts[i];
        for (size_t strip = 0; strip < measure->strip_slopes.count; strip++) {
            slopes->linear[i] += measure->strip_slopes.at[strip][3 * i];
            slopes->radial[i] += measure->strip_slopes.at[strip][3 * i + 1];
            slopes->gammas[i] += measure->strip_slopes.at[strip][3 * i + 2];
        }
        for (size_t strip = 0; strip < part->forms.count; strip++) {
            for (size_t slot = 0; slot < part->forms.width; slot++) {
                size_t column = part->coded->column_of[slot];
                slopes->columns[column] +=
                    2 * relevances->gammas[i] * relevances->columns[column] * part->forms.at[strip][slot];
            }
        }
    }
}

bool relevances_slopes(Run *run, Arena *arena, const CodedSample *sample, const Process *process,
                       const Relevances *relevances, Mode *mode, Relevances *slopes) {
    const Coding *coding = sample->coding;
    size_t n_strips = divide_up(sample->count, PANEL_STRIP);
    Measure measure;
    Process whole = *process;
    whole.variances[0] = 1;
    /* The curvature at an earlier step's mode is near enough, and saves a factorisation. */
    whole.wants_evidence = !process->start || process->mean->count == 1;
    *slopes = (Relevances){.columns = memset(slopes->columns, 0, coding->n_columns * sizeof(double))};
    if (!measure_kernel(run, arena, sample, relevances, &measure))
        return false;
    whole.kernels[0] = measure.matrix;
    measure.offsets = new_line(arena, &measure);
    if (!laplace_fit(run, arena, &whole, mode))
        return false;
    measure.coefficients = reals_of(&mode->coefficients);
    measure.noise = mode->noise;
    bool ok = cholesky_invert(run, arena, &mode->covariance, &measure.inverse) &&
              reals_convert(run, arena, &measure.coefficients, false, &measure.coefficients) &&
              lines_new(run, arena, n_strips, 3 * coding->count, &measure.strip_slopes);
    for (size_t i = 0; ok && coding->n_columns > 1 && i < coding->count; i++)
        ok = lines_new(run, arena, n_strips, sample->in[i].points.format.features.count, &measure.parts[i].forms);
    if (!ok || !run_strips(&measure, find_outer_strip))
        return false;
    halve_grand_mean(&measure, measure.offsets);
    if (!run_strips(&measure, differentiate_strip))
        return false;
    gather_slopes(&measure, coding, relevances, slopes);
    double total = dense_sum(slopes->columns, coding->n_columns); /* one column's gain is the others' loss */
    for (size_t c = 0; c < coding->n_columns; c++)
        slopes->columns[c] -= relevances->columns[c] * total;
    return true;
}
