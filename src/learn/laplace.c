/* A point has lines for the coefficients a, then for the values K a, and last for b. The gradient is that by the
 * values, and a step moves both alike, so the kernel is never applied: it is only solved with. */
#include "learn/laplace.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "learn/solver.h"

#include <float.h>
#include <math.h>

/* The curvature is measured again after so many steps. */
enum { STEPS_PER_ROUND = 15, MOST_ROUNDS = 5 };
/* In nats. */
static const double TOLERANCE = 0.003, RELATIVE_TOLERANCE = 1e-4;
/* The same. If an earlier curvature gives the evidence so nearly, it is not factored again at the mode. */
static const double EVIDENCE_ERROR = 1;
/* As a part of the row's weight. */
static const double LEAST_CURVATURE = 1e-5;
/* A factor in floats is exact for a slightly different kernel. Beside the noise, that may differ by so much. */
static const double MOST_ROUNDING = 1e-3;
/* Of standardised values. */
static const double LEAST_NOISE = 1e-8;

typedef struct {
    Run *run;
    const Process *process;
    const size_t *picks;
    size_t n_outputs;
    Examples examples;
    Lines mean, guide, values, slopes;
    double *curvatures, *spreads; /* the second is 1 / the first */
    Cholesky *covariance;         /* K + spreads */
    Lines solved_guide;
    double slope_curvature; /* once the rest has followed b */
} Fit;

static Lines coefficients_in(const Fit *fit, const Lines *point) {
    return lines_part(point, 0, fit->n_outputs);
}

static Lines values_in(const Fit *fit, const Lines *point) {
    return lines_part(point, fit->n_outputs, fit->n_outputs);
}

static double *slope_in(const Lines *point) {
    return point->at[point->count - 1];
}

static double loss_at(const Fit *fit, const Lines *point, double *curvatures) {
    Lines rest = values_in(fit, point);
    lines_mix(&fit->values, 0, 1, &fit->mean);
    lines_mix(&fit->values, 1, 1, &rest);
    lines_mix(&fit->values, 1, *slope_in(point), &fit->guide);
    return likelihood_loss(&fit->examples, &fit->values, &fit->slopes, curvatures);
}

static double slope_precision(const Fit *fit) {
    return fit->process->slope_variance > 0 ? 1 / fit->process->slope_variance : 1;
}

static double evaluate(void *context, const Lines *point, const Lines *gradient) {
    const Fit *fit = context;
    Lines coefficients = coefficients_in(fit, point), rest = values_in(fit, point),
          by_values = values_in(fit, gradient);
    double loss = loss_at(fit, point, NULL), slope = *slope_in(point);
    lines_mix(gradient, 0, 0, gradient);
    lines_mix(&by_values, 1, 1, &coefficients);
    lines_mix(&by_values, 1, 1, &fit->slopes);
    *slope_in(gradient) = lines_inner(&fit->slopes, &fit->guide) + slope * slope_precision(fit);
    return loss + (lines_inner(&coefficients, &rest) + slope * slope * slope_precision(fit)) / 2;
}

static void spread_out(const Fit *fit, const Lines *lines) {
    for (size_t c = 0; c < lines->count; c++)
        for (size_t r = 0; r < lines->width; r++)
            lines->at[c][r] *= fit->spreads[r];
}

/* A gradient's lines add up to 0, so of two classes one gives the other. */
static void solve_classes(const Fit *fit, const Lines *vectors, const Lines *out) {
    Lines solved = lines_part(vectors, 0, vectors->count == 2 ? 1 : vectors->count), second = lines_part(out, 1, 1);
    cholesky_solve(fit->run, fit->covariance, &solved, out);
    if (vectors->count == 2)
        lines_mix(&second, 0, -1, out);
}

/* Newton's step, with b eliminated. With W the curvatures, (1 + W K) d = r gives K d = (r - d) / W. */
static void precondition(void *context, const Lines *gradient, const Lines *step) {
    const Fit *fit = context;
    Lines by_values = values_in(fit, gradient), coefficients = coefficients_in(fit, step), rest = values_in(fit, step);
    lines_mix(step, 0, 0, step);
    lines_mix(&rest, 1, 1, &by_values);
    spread_out(fit, &rest);
    solve_classes(fit, &rest, &coefficients);
    double pull = lines_inner(&fit->guide, &by_values) - lines_inner(&fit->guide, &coefficients);
    double slope = *slope_in(step) = (*slope_in(gradient) - pull) / (slope_precision(fit) + fit->slope_curvature);
    lines_mix(&coefficients, 1, -slope, &fit->solved_guide);
    lines_mix(&rest, 0, 1, &by_values);
    lines_mix(&rest, 1, -1, &coefficients);
    spread_out(fit, &rest);
    lines_mix(&rest, 1, -slope, &fit->guide);
}

static void write_prior_line(const void *context, size_t r, double *line) {
    const Fit *fit = context;
    const Process *process = fit->process;
    size_t count = fit->examples.count, first = r - r % MAX_LANES;
    double offset_variance = process->offset_variance;
    for (size_t c = first; c < count; c++)
        line[c] = offset_variance;
    for (const Reals *kernel = process->kernels; kernel < process->kernels + N_KERNELS; kernel++) {
        if (!kernel->at)
            continue;
        const void *from = kernel->at[fit->picks[r]];
        double variance = process->variances[kernel - process->kernels];
        bool is_double = routines_are_double(kernel->routines);
        if (!process->picks)
            kernel->routines->accumulate(&from, &variance, 1, first, count - first, line + first);
        for (size_t c = r; process->picks && c < count; c++)
            line[c] += variance * real_get(from, fit->picks[c], is_double);
    }
}

static bool needs_doubles(const Fit *fit) {
    const Process *process = fit->process;
    double trace = 0;
    for (size_t r = 0; r < fit->examples.count; r++) {
        double variance = process->offset_variance;
        for (size_t k = 0; k < N_KERNELS; k++)
            if (process->kernels[k].at)
                variance += process->variances[k] * reals_get(&process->kernels[k], fit->picks[r], fit->picks[r]);
        trace += fit->examples.weights[r] * variance;
        if (!(variance + 1 / (LEAST_CURVATURE * fit->examples.weights[r]) < (double)FLT_MAX / 2))
            return true;
    }
    return (double)FLT_EPSILON / 2 * trace > MOST_ROUNDING * sqrt((double)fit->examples.count);
}

static bool factor_at(Fit *fit, Arena *arena, const Lines *point, size_t n_vectors) {
    loss_at(fit, point, fit->curvatures);
    for (size_t r = 0; r < fit->examples.count; r++)
        fit->spreads[r] = 1 / fmax(fit->curvatures[r], LEAST_CURVATURE * fit->examples.weights[r]);
    if (!cholesky_fill(fit->run, write_prior_line, fit, fit->spreads, fit->covariance) ||
        !cholesky_expect(fit->run, arena, n_vectors, fit->covariance) ||
        (fit->process->slope_variance > 0 &&
         !cholesky_solve(fit->run, fit->covariance, &fit->guide, &fit->solved_guide)))
        return false;
    fit->slope_curvature = lines_inner(&fit->guide, &fit->solved_guide);
    return true;
}

static void pick_entries(const Fit *fit, const Lines *all, const Lines *picked) {
    for (size_t c = 0; c < picked->count; c++)
        for (size_t r = 0; r < picked->width; r++)
            picked->at[c][r] = all->at[c][fit->picks[r]];
}

/* values = K coefficients, on all the examples. */
static bool apply_kernel(Run *run, const Process *process, const Lines *coefficients, const Lines *values) {
    Arena arena = {0};
    Lines scaled;
    for (size_t c = 0; c < values->count; c++) {
        double offset = process->offset_variance * dense_sum(coefficients->at[c], values->width);
        for (size_t r = 0; r < values->width; r++)
            values->at[c][r] = offset;
    }
    bool ok = lines_new(run, &arena, values->count, values->width, &scaled);
    for (size_t k = 0; ok && k < N_KERNELS; k++) {
        lines_mix(&scaled, 0, process->variances[k], coefficients);
        ok = !process->kernels[k].at || lines_add_product(run, &scaled, process->kernels[k], values);
    }
    arena_free(&arena);
    return ok;
}

static bool open_fit(Run *run, Arena *arena, const Process *process, Cholesky *covariance, Fit *fit) {
    size_t count = process->picks ? process->n_picked : process->examples.count, outputs = process->mean->count;
    size_t *picks = arena_buffer(arena, count, sizeof *picks);
    *fit = (Fit){run,
                 process,
                 picks,
                 outputs,
                 .curvatures = arena_buffer(arena, count, sizeof(double)),
                 .spreads = arena_buffer(arena, count, sizeof(double)),
                 .covariance = covariance};
    Lines *all[] = {&fit->mean, &fit->guide, &fit->values, &fit->slopes, &fit->solved_guide};
    for (size_t i = 0; i < sizeof all / sizeof(Lines *); i++)
        if (!lines_new(run, arena, outputs, count, all[i]))
            return false;
    for (size_t r = 0; r < count; r++)
        picks[r] = process->picks ? process->picks[r] : r;
    pick_entries(fit, process->mean, &fit->mean);
    if (process->slope_variance > 0)
        pick_entries(fit, process->guide, &fit->guide);
    return examples_pick(arena, &process->examples, picks, count, &fit->examples) || run_out_of_memory(run);
}

/* Under another kernel, earlier coefficients may be worse than none. */
static bool take_start(Fit *fit, const Lines *room, const Lines *point) {
    Lines coefficients = coefficients_in(fit, point), rest = values_in(fit, point);
    double from_nothing = loss_at(fit, point, NULL);
    if (!apply_kernel(fit->run, fit->process, fit->process->start, room))
        return false;
    pick_entries(fit, fit->process->start, &coefficients);
    pick_entries(fit, room, &rest);
    if (!(loss_at(fit, point, NULL) + lines_inner(&coefficients, &rest) / 2 < from_nothing))
        lines_mix(point, 0, 0, point);
    return true;
}

/* Of 1 + W K, under the curvature that was factored. */
static double log_determinant(const Fit *fit) {
    double sum = cholesky_log_determinant(fit->covariance);
    for (size_t r = 0; r < fit->examples.count; r++)
        sum -= log(fit->spreads[r]);
    return sum * (double)larger_size(1, fit->n_outputs - 1) +
           log1p(fit->process->slope_variance * fit->slope_curvature);
}

/* Since then, as a part of its sum. The log determinant changes by about that part at most. */
static double curvature_change(const Fit *fit) {
    double changes = 0, total = 0;
    for (size_t r = 0; r < fit->examples.count; r++) {
        changes += fabs(fit->curvatures[r] - 1 / fit->spreads[r]);
        total += 1 / fit->spreads[r];
    }
    return changes / total;
}

static void weigh_evidence(const Fit *fit, double least, Mode *mode) {
    double n_rows = dense_sum(fit->examples.weights, fit->examples.count);
    mode->noise = fit->n_outputs == 1 ? 2 * least / n_rows + LEAST_NOISE : 1;
    mode->log_evidence = -log_determinant(fit) / 2 - (fit->n_outputs == 1 ? n_rows * log(mode->noise) / 2 : least);
}

static bool find_mode(Fit *fit, const Lines *point, Mode *mode) {
    bool is_quadratic = fit->n_outputs == 1;
    Objective objective = {
        fit, evaluate, precondition, is_quadratic ? 0 : TOLERANCE, RELATIVE_TOLERANCE, STEPS_PER_ROUND};
    Minimum minimum = {0};
    for (int round = 0; round < MOST_ROUNDS && !minimum.has_converged && run_ok(fit->run); round++) {
        Arena arena = {0};
        if (factor_at(fit, &arena, point, fit->n_outputs))
            minimise(fit->run, &objective, point, &minimum);
        arena_free(&arena);
    }
    if (!fit->process->wants_evidence || !run_ok(fit->run))
        return run_ok(fit->run);
    loss_at(fit, point, fit->curvatures);
    if (log_determinant(fit) * curvature_change(fit) / 2 < EVIDENCE_ERROR || factor_at(fit, NULL, point, 1))
        weigh_evidence(fit, minimum.value, mode);
    return run_ok(fit->run);
}

static bool fit_in(Run *run, Arena *arena, Arena *scratch, const Process *process, Mode *mode) {
    Fit fit;
    Lines point;
    size_t outputs = process->mean->count;
    if (!open_fit(run, scratch, process, &mode->covariance, &fit) ||
        !lines_new(run, scratch, 2 * outputs + 1, fit.examples.count, &point) ||
        !panels_buffer(run, arena, fit.examples.count, fit.examples.count, needs_doubles(&fit),
                       &mode->covariance.upper) ||
        !lines_new(run, arena, outputs, process->examples.count, &mode->coefficients) ||
        !lines_new(run, arena, outputs, process->examples.count, &mode->values) ||
        (process->start && !take_start(&fit, &mode->values, &point)) || !find_mode(&fit, &point, mode))
        return false;
    for (size_t c = 0; c < outputs; c++)
        for (size_t r = 0; r < fit.examples.count; r++)
            mode->coefficients.at[c][fit.picks[r]] = point.at[c][r];
    mode->slope = *slope_in(&point);
    if (!apply_kernel(run, process, &mode->coefficients, &mode->values))
        return false;
    lines_mix(&mode->values, 1, 1, process->mean);
    lines_mix(&mode->values, 1, mode->slope, process->guide);
    return true;
}

bool laplace_fit(Run *run, Arena *arena, const Process *process, Mode *mode) {
    Arena scratch = {0};
    *mode = (Mode){.noise = 1};
    bool ok = fit_in(run, arena, &scratch, process, mode);
    arena_free(&scratch);
    return ok;
}
