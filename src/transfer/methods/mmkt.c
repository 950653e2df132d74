/* Multi-KT (Tommasi, Orabona and Caputo 2014) is a least-squares SVM around a mix m of the sources:
 *
 *     minimise 1/2 |w - sum_j m_j w_j|^2 + C/2 sum zeta_i (y_i - f(x_i))^2,
 *
 * where zeta balances the classes. With H = K + diag(1 / (C zeta)), the coefficients are linear in m: a = a0 - A m.
 * Leaving row i out misses it by exactly a_i / D_i, so m minimises L = sum zeta_i max(0, y_i a_i / D_i), for m >= 0 and
 * |m| <= 1. */
#include "base/dense.h"
#include "fit/pair.h"
#include "transfer/methods/method.h"
#include "transfer/mix/mixture.h"

#include <math.h>
#include <string.h>

enum { STEPS = 1000 };

/* Over the rows that are not left out. */
typedef struct {
    size_t count, n_sources;
    size_t *variables;
    double **factor;
    double *ones, total; /* H^-1 1, and its sum */
    double *costs;       /* zeta_i y_i / D_i */
    double *answers;     /* a0 and then A's columns, each followed by its offset */
} System;

/* Replaces a right side by its coefficients, and puts its offset after them. */
static void answer(const System *system, double *side) {
    double offset = dense_dot(system->ones, side, system->count) / system->total;
    dense_solve(system->factor, system->count, side);
    for (size_t i = 0; i < system->count; i++)
        side[i] -= system->ones[i] * offset;
    side[system->count] = offset;
}

static bool factorise(Run *run, const Plan *plan, const Pair *pair, const double *bound, double *const *kernel,
                      System *system) {
    size_t count = system->count, n_first = 0;
    for (size_t i = 0; i < count; i++)
        n_first += system->variables[i] < pair->n_first;
    for (size_t i = 0; i < count; i++) {
        size_t variable = system->variables[i];
        double rarity = (double)count / (2 * (double)(i < n_first ? n_first : count - n_first));
        double weight = bound[variable] * (mixture_of(plan)->settings->balanced ? 1 : rarity);
        for (size_t j = 0; j <= i; j++)
            system->factor[i][j] = kernel[variable][system->variables[j]];
        system->factor[i][i] += 1 / weight;
        system->costs[i] = weight / pair->cost * pair->linear_term[variable];
        system->ones[i] = 1;
    }
    if (!dense_factor(run, system->factor, count, "the kernel"))
        return false;
    dense_solve(system->factor, count, system->ones);
    for (size_t i = 0; i < count; i++)
        system->total += system->ones[i];
    for (size_t i = 0; i < count && run_continues(run); i++) {
        double *unit = memset(system->answers, 0, count * sizeof(double));
        unit[i] = 1;
        dense_forward(system->factor, count, i, unit);
        system->costs[i] /= dense_dot(unit, unit, count) - system->ones[i] * system->ones[i] / system->total;
    }
    return run_ok(run);
}

/* Sets a = a0 - A m, with its offset, and returns L. */
static double loss_at(const System *system, const double *mix, double *a) {
    memcpy(a, system->answers, (system->count + 1) * sizeof *a);
    for (size_t j = 0; j < system->n_sources; j++)
        for (size_t i = 0; mix[j] != 0 && i <= system->count; i++)
            a[i] -= mix[j] * system->answers[(j + 1) * (system->count + 1) + i];
    double loss = 0;
    for (size_t i = 0; i < system->count; i++)
        loss += fmax(0, system->costs[i] * a[i]);
    return loss;
}

/* Projected subgradient steps of length 1 / sqrt(step), from 0. `room` has two numbers per source. */
static size_t learn_mix(const System *system, double *room, double *a, double *best) {
    size_t m = system->n_sources, step = 0;
    double *mix = room, *descent = room + m, least = INFINITY;
    for (;; step++) {
        double loss = loss_at(system, mix, a);
        if (loss < least) {
            least = loss;
            memcpy(best, mix, m * sizeof *mix);
        }
        for (size_t i = 0; i < system->count; i++)
            a[i] = system->costs[i] * a[i] > 0 ? system->costs[i] : 0;
        for (size_t j = 0; j < m; j++)
            descent[j] = dense_dot(a, system->answers + (j + 1) * (system->count + 1), system->count);
        double length = sqrt(dense_dot(descent, descent, m) * (double)(step + 1));
        if (!(length > 0) || step == STEPS)
            return step;
        for (size_t j = 0; j < m; j++)
            mix[j] = fmax(0, mix[j] + descent[j] / length);
        length = fmax(1, sqrt(dense_dot(mix, mix, m)));
        for (size_t j = 0; j < m; j++)
            mix[j] /= length;
    }
}

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    const double *given = mixture_of(plan)->weights;
    PairValues covering;
    mixture_pair_values(arena, plan, pair, &covering);
    size_t n = pair->count, m = covering.count;
    System system = {0,
                     m,
                     arena_buffer(arena, n, sizeof(size_t)),
                     dense_new(arena, n),
                     arena_buffer(arena, n, sizeof(double)),
                     0,
                     arena_buffer(arena, n, sizeof(double)),
                     arena_buffer(arena, m + 1, (n + 1) * sizeof(double))};
    double *mix = arena_array(arena, 3 * m, sizeof *mix), *a = arena_buffer(arena, n + 1, sizeof *a);
    double **kernel = pair_whole_kernel(run, arena, &problem);
    if (!kernel)
        return false;
    for (size_t i = 0; i < n; i++) {
        solution->beta[i] = 0;
        system.variables[system.count] = i;
        system.count += problem.bound[i] > 0;
    }
    if (!factorise(run, plan, pair, problem.bound, kernel, &system))
        return false;
    for (size_t j = 0; j <= m; j++) {
        double *side = system.answers + j * (system.count + 1);
        for (size_t i = 0; i < system.count; i++)
            side[i] = j ? covering.values[system.variables[i] * m + j - 1] : pair->linear_term[system.variables[i]];
        answer(&system, side);
    }
    solution->iterations = given ? 0 : learn_mix(&system, mix + m, a, mix);
    for (size_t j = 0; j < m; j++)
        pair->mix[covering.sources[j]] = mix[j] = given ? given[covering.sources[j]] : mix[j];
    solution->objective = loss_at(&system, mix, a);
    solution->rho = -a[system.count];
    solution->converged = true;
    for (size_t i = 0; i < system.count; i++)
        solution->beta[system.variables[i]] = a[i];
    for (size_t i = 0; i < n; i++)
        solution->decisions[i] =
            dense_dot(kernel[i], solution->beta, n) + dense_dot(covering.values + i * m, mix, m) - solution->rho;
    run_advance(run, problem.progress);
    return true;
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    plan->solve = solve_pair;
    return mixture_plan(run, arena, request, true, plan) != NULL;
}

static const char *object(const Request *request) {
    return request->settings->kernel == KERNEL_SIGMOID ? "the sigmoid kernel is not positive definite" : NULL;
}

const Method METHOD_MMKT = {.name = "mmkt", .plan = make_plan, .objection = object, .most_rows = 5000};
