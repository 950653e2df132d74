#include "transfer/guide/sites.h"

#include "base/dense.h"
#include "kernel/cholesky.h"

#include <math.h>

/* Between two domains, the kernel is this part of itself. */
static const double SHARING = 0.7;
/* The constant that is added to the kernel. */
static const double OFFSET_VARIANCE = 2;
/* The noise rises by this factor, at most so many times. */
static const double NOISE_STEP = 4;
enum { MOST_NOISE_STEPS = 6 };

double sites_open(Run *run, Arena *arena, const Training *training, const CarriedPoints *points, Basis *basis,
                  SiteKernels kernels, Sites *sites) {
    size_t n_sampled = training->sample.count, count = n_sampled + points->examples.count;
    *sites = (Sites){training, points, basis, arena_buffer(arena, count, sizeof(Row))};
    for (size_t r = 0; sites->rows && r < count; r++)
        sites->rows[r] = r < n_sampled ? training->sample.rows[r] : points->examples.rows[r - n_sampled];
    if (!run_granted(run, arena) || !design_new(run, arena, basis, sites->rows, count, &sites->design) ||
        !(kernels == KERNEL_EXACT ? design_exact_kernel(run, arena, basis, sites->rows, count, &sites->kernel)
                                  : design_kernel(run, arena, basis, &sites->design, &sites->kernel)))
        return NAN;
    Lines of_sample = lines_part(&sites->kernel, 0, n_sampled);
    double size = lines_mean_diagonal(&of_sample);
    size = isnormal(size) ? size : 1;
    basis_scale_prior(basis, 1 / size);
    lines_mix(&sites->kernel, 1 / size, 0, NULL);
    sites->exact = sites->kernel;
    return kernels != KERNEL_BOTH || basis->n_radial == 0 ||
                   design_exact_kernel(run, arena, basis, sites->rows, count, &sites->exact)
               ? size
               : (double)NAN;
}

bool sites_values(Run *run, const Sites *sites, const Lines *weights, const Lines *values) {
    Design of_sample = {reals_part(&sites->design.dense, 0, values->width), sites->design.coded};
    return design_values(run, sites->basis, &of_sample, weights, values);
}

bool sites_add_function(Run *run, const Sites *sites, const Lines *coefficients, double constant,
                        const Lines *weights) {
    for (size_t c = 0; c < weights->count; c++)
        weights->at[c][sites->basis->constant] += constant * dense_sum(coefficients->at[c], coefficients->width);
    return design_add_weights(run, sites->basis, &sites->design, coefficients, weights);
}

/* A regression on the sites that count. */
typedef struct {
    size_t *picks;
    double *noises;
    Lines kernel, targets, solved;
    Cholesky cholesky; /* of the kernel with the noises */
} System;

static double shared_part(const Regression *regression, size_t a, size_t b) {
    return regression->domains && regression->domains[a] != regression->domains[b] ? SHARING : 1;
}

static bool open_system(Run *run, Arena *arena, const Lines *kernel, const Regression *regression, System *system) {
    size_t count = 0, outputs = regression->targets->count, *picks = arena_buffer(arena, kernel->count, sizeof *picks);
    for (size_t r = 0; picks && r < kernel->count; r++)
        if (isfinite(regression->noises[r]))
            picks[count++] = r;
    *system = (System){picks, picks ? arena_pick(arena, regression->noises, picks, count, sizeof(double)) : NULL};
    if (!lines_new(run, arena, count, count, &system->kernel) ||
        !panels_buffer(run, arena, count, count, true, &system->cholesky.upper) ||
        !lines_new(run, arena, outputs, count, &system->targets) ||
        !lines_new(run, arena, outputs, count, &system->solved))
        return false;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a; b < count; b++)
            system->kernel.at[a][b] =
                (OFFSET_VARIANCE + kernel->at[picks[a]][picks[b]]) * shared_part(regression, picks[a], picks[b]);
        for (size_t c = 0; c < outputs; c++)
            system->targets.at[c][a] = regression->targets->at[c][picks[a]];
    }
    return true;
}

/* Multiplies the noises first. Returns the log evidence, with the targets' size integrated out. */
static double solve_with_noise(Run *run, System *system, double factor) {
    for (size_t r = 0; r < system->kernel.count; r++)
        system->noises[r] *= factor;
    if (!cholesky_fill(run, write_kept_line, &system->kernel, system->noises, &system->cholesky) ||
        !cholesky_solve(run, &system->cholesky, &system->targets, &system->solved))
        return -INFINITY;
    double misfit = lines_inner(&system->targets, &system->solved);
    return -(cholesky_log_determinant(&system->cholesky) + (double)system->kernel.count * log(misfit + 1e-300)) / 2;
}

/* The noise is what the basis cannot follow. It rises from the least for as long as the evidence does. */
static bool solve_system(Run *run, System *system) {
    double best = solve_with_noise(run, system, 1);
    for (int step = 0; step < MOST_NOISE_STEPS && run_ok(run); step++) {
        double next = solve_with_noise(run, system, NOISE_STEP);
        if (!(next > best)) {
            solve_with_noise(run, system, 1 / NOISE_STEP);
            break;
        }
        best = next;
    }
    return run_ok(run);
}

static bool add_solution(Run *run, Arena *arena, const Sites *sites, const Regression *regression, const System *system,
                         const Lines *weights) {
    Lines coefficients;
    if (!lines_new(run, arena, weights->count, sites->kernel.count, &coefficients))
        return false;
    for (size_t c = 0; c < weights->count; c++)
        for (size_t a = 0; a < system->kernel.count; a++)
            coefficients.at[c][system->picks[a]] =
                shared_part(regression, 0, system->picks[a]) * system->solved.at[c][a];
    return sites_add_function(run, sites, &coefficients, OFFSET_VARIANCE, weights);
}

bool sites_add_fit(Run *run, const Sites *sites, const Regression *regression, const Lines *weights) {
    Arena arena = {0};
    System system;
    bool ok = open_system(run, &arena, &sites->kernel, regression, &system);
    for (size_t a = 0; ok && a < system.kernel.count; a++) {
        size_t site = system.picks[a];
        system.kernel.at[a][a] +=
            regression->peaks * fmax(0, sites->exact.at[site][site] - sites->kernel.at[site][site]);
    }
    ok = ok && solve_system(run, &system) && add_solution(run, &arena, sites, regression, &system, weights);
    arena_free(&arena);
    return ok;
}

/* Left out, a row's error is its coefficient over its entry on the inverse's diagonal. */
bool sites_leave_one_out(Run *run, const Sites *sites, const Regression *regression, const Lines *values) {
    Arena arena = {0};
    System system;
    Reals inverse;
    bool ok = open_system(run, &arena, &sites->exact, regression, &system) && solve_system(run, &system) &&
              cholesky_invert(run, &arena, &system.cholesky, &inverse);
    for (size_t c = 0; ok && c < values->count; c++)
        for (size_t a = 0; a < system.kernel.count && system.picks[a] < values->width; a++)
            values->at[c][system.picks[a]] =
                system.targets.at[c][a] - system.solved.at[c][a] / reals_get(&inverse, a, a);
    arena_free(&arena);
    return ok;
}
