/* Ridge regression on the kernel's values at some of the rows. At its optimum the coefficients need no derivative. */
#include "tune/radial_fit.h"

#include "base/dense.h"
#include "kernel/columns.h"

#include <math.h>

enum { ROWS_PER_TASK = 512 };
static const double RIDGE = 0.03;
/* In spreads. A regression's values are cut there, so that a few do not decide. */
static const double FARTHEST_TARGET = 4;

static void take_targets(const Plan *plan, const Lines *targets) {
    double mean = plan->targets ? dense_sum(plan->targets, plan->count) / (double)plan->count : 0,
           spread = plan->targets ? plan_spread(plan) : 1;
    for (size_t row = 0; row < plan->count; row++)
        for (size_t output = 0; output < targets->count; output++)
            targets->at[output][row] =
                plan->targets ? fmax(-FARTHEST_TARGET, fmin((plan->targets[row] - mean) / spread, FARTHEST_TARGET))
                              : class_of_row(plan->classes.starts, row) == output;
}

bool radial_fit_open(Run *run, Arena *arena, const Plan *plan, RadialFit *fit) {
    size_t outputs = plan->targets || plan->n_own_classes == 2 ? 1 : plan->n_own_classes, width = RADIAL_CENTRES + 1;
    *fit = (RadialFit){run, plan, arena_buffer(arena, plan->count, sizeof(double))};
    if (!lines_new(run, arena, outputs, plan->count, &fit->targets) ||
        !lines_new(run, arena, plan->count, width, &fit->design) || !lines_new(run, arena, width, width, &fit->gram) ||
        !lines_new(run, arena, outputs, width, &fit->coefficients))
        return false;
    double mean_weight = dense_sum(plan->weights, plan->count) / (double)plan->count;
    for (size_t row = 0; row < plan->count; row++) {
        fit->weights[row] = plan->weights[row] / mean_weight;
        fit->design.at[row][RADIAL_CENTRES] = 1;
    }
    take_targets(plan, &fit->targets);
    return true;
}

static size_t centre_row(const RadialFit *fit, size_t centre) {
    return centre * fit->plan->count / RADIAL_CENTRES;
}

static bool fill_design(const RadialFit *fit, Arena *arena, const Row *scaled) {
    Run *run = fit->run;
    size_t count = fit->plan->count, centres[RADIAL_CENTRES];
    for (size_t k = 0; k < RADIAL_CENTRES; k++)
        centres[k] = centre_row(fit, k);
    PointFormat format;
    Points points;
    Columns columns;
    if (!point_format_fit(run, arena, &(Kernel){KERNEL_RBF, .gamma = 0.5}, scaled, count, &format))
        return false;
    format = point_format_widened(&format);
    return points_pack_safely(run, arena, &format, scaled, count, &points) &&
           columns_pack(run, arena, (Selection){&points, centres, 0, RADIAL_CENTRES}, &columns) &&
           columns_compute(run, &columns, (Selection){&points, NULL, 0, count}, (void *const *)fit->design.at);
}

static bool solve_ridge(const RadialFit *fit, Arena *arena) {
    double ridges[RADIAL_CENTRES + 1], *weighted = arena_buffer(arena, fit->plan->count, sizeof *weighted);
    for (size_t k = 0; k <= RADIAL_CENTRES; k++)
        ridges[k] = RIDGE;
    if (!run_granted(fit->run, arena) || !lines_gram(fit->run, &fit->design, fit->weights, &fit->gram) ||
        !lines_cholesky(fit->run, &fit->gram, ridges, &fit->gram))
        return false;
    for (size_t output = 0; output < fit->targets.count; output++) {
        double products[RADIAL_CENTRES + MAX_LANES] = {0};
        for (size_t row = 0; row < fit->plan->count; row++)
            weighted[row] = fit->weights[row] * fit->targets.at[output][row];
        lines_combine(&fit->design, weighted, products);
        lines_forward(&fit->gram, products, fit->coefficients.at[output]);
        lines_backward(&fit->gram, fit->coefficients.at[output]);
    }
    return true;
}

/* With P the squared errors' slope in log K, a spread's slope is the sum of P (x - centre)^2 over rows and centres. */
typedef struct {
    const RadialFit *fit;
    const Features *features;
    const Row *scaled;
    Lines centres; /* per slot, then centre; empty if no slopes are wanted */
    Lines sums;    /* per task: the squared errors, P per centre, and P (x^2 - 2 x centre) per slot */
} Sweep;

enum { AT_PULLS = 1, AT_SLOTS = AT_PULLS + RADIAL_CENTRES };

static void add_slopes(const Sweep *sweep, size_t row, double *pulls, double *sums) {
    const Row *x = &sweep->scaled[row];
    double total = 0;
    for (size_t k = 0; k < RADIAL_CENTRES; k++) {
        pulls[k] *= sweep->fit->design.at[row][k];
        sums[AT_PULLS + k] += pulls[k];
        total += pulls[k];
    }
    for (size_t entry = 0; entry < x->count; entry++) {
        size_t slot = (size_t)features_slot(sweep->features, row_index(x, entry));
        double value = row_value(x, entry);
        sums[AT_SLOTS + slot] += value * (value * total - 2 * lines_dot(&sweep->centres, slot, pulls));
    }
}

static void sweep_rows(void *context, size_t task) {
    const Sweep *sweep = context;
    const RadialFit *fit = sweep->fit;
    double *sums = sweep->sums.at[task];
    for (size_t row = task * ROWS_PER_TASK; row < smaller_size(fit->plan->count, (task + 1) * ROWS_PER_TASK); row++) {
        double pulls[RADIAL_CENTRES] = {0};
        for (size_t output = 0; output < fit->targets.count; output++) {
            const double *coefficients = fit->coefficients.at[output];
            double error = lines_dot(&fit->design, row, coefficients) - fit->targets.at[output][row];
            *sums += fit->weights[row] * error * error;
            fit->design.routines->accumulate((const void *const *)&coefficients,
                                             &(double){2 * fit->weights[row] * error}, 1, 0, RADIAL_CENTRES, pulls);
        }
        if (sweep->centres.count > 0)
            add_slopes(sweep, row, pulls, sums);
    }
}

static bool sweep_all(Sweep *sweep, Arena *arena, size_t n_slots) {
    const RadialFit *fit = sweep->fit;
    if (!lines_new(fit->run, arena, n_slots, RADIAL_CENTRES, &sweep->centres) ||
        !lines_new(fit->run, arena, divide_up(fit->plan->count, ROWS_PER_TASK), AT_SLOTS + n_slots, &sweep->sums))
        return false;
    for (size_t slot = 0; slot < n_slots; slot++)
        for (size_t k = 0; k < RADIAL_CENTRES; k++)
            sweep->centres.at[slot][k] = row_lookup(&sweep->scaled[centre_row(fit, k)], sweep->features->indices[slot]);
    bool ok = run_tasks(fit->run, sweep->sums.count, sweep_rows, sweep);
    for (size_t task = 1; task < sweep->sums.count; task++)
        for (size_t j = 0; j < sweep->sums.width; j++)
            sweep->sums.at[0][j] += sweep->sums.at[task][j];
    return ok;
}

bool radial_fit_measure(const RadialFit *fit, const Row *rows, const Scaling *scaling, double *loss, double *slopes) {
    Arena arena = {0};
    size_t count = fit->plan->count, n_slots = slopes ? scaling->features.count : 0;
    Sweep sweep = {fit, &scaling->features, scaling_apply(fit->run, &arena, scaling, true, rows, count)};
    bool ok = sweep.scaled && fill_design(fit, &arena, sweep.scaled) && solve_ridge(fit, &arena) &&
              sweep_all(&sweep, &arena, n_slots);
    if (ok) {
        const double *sums = sweep.sums.at[0];
        double squares = *sums + 1e-9 * (double)count;
        for (size_t output = 0; output < fit->coefficients.count; output++)
            squares += RIDGE * lines_dot(&fit->coefficients, output, fit->coefficients.at[output]);
        *loss = (double)count / 2 * log(squares);
        for (size_t slot = 0; slot < n_slots; slot++) {
            double slope = sums[AT_SLOTS + slot];
            for (size_t k = 0; k < RADIAL_CENTRES; k++)
                slope += sums[AT_PULLS + k] * sweep.centres.at[slot][k] * sweep.centres.at[slot][k];
            slopes[slot] = (double)count / 2 * slope / squares;
        }
    }
    arena_free(&arena);
    return ok;
}
