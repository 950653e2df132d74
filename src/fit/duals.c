#include "fit/duals.h"

#include "base/dense.h"
#include "base/ranking.h"

#include <math.h>
#include <string.h>

/* Under this margin, the coefficients of nu-SVC are rounding errors. */
static const double LEAST_MARGIN = 1e-12;
/* Of one class. The second is a part of rho. */
static const double SMALL_RHO = 0.1, BOUNDARY_ROUNDING = 1e-6;

/* Raises variables to their bounds until they add up to `total`. `order` may be NULL. */
static void fill(double *beta, const double *bound, const Ranked *order, size_t count, double total, double sign) {
    for (size_t place = 0; place < count; place++) {
        size_t i = order ? order[place].index : place;
        beta[i] = sign * fmin(bound[i], total);
        total -= fabs(beta[i]);
    }
}

/* Each class's alphas add up to nu l / 2. Dividing by the margin that results gives the usual form. */
static bool solve_nu_classes(Run *run, const Plan *plan, const Pair *pair, Problem problem, Solution *solution) {
    size_t n_first = pair->n_first, n_second = pair->count - n_first;
    double first = dense_sum(problem.bound, n_first), second = dense_sum(problem.bound + n_first, n_second);
    double total = fmin(plan->nu * (first + second) / 2, fmin(first, second)); /* an inner fold may have less room */
    fill(solution->beta, problem.bound, NULL, n_first, total, 1);
    fill(solution->beta + n_first, problem.bound + n_first, NULL, n_second, total, -1);
    problem.keeps_class_sums = true;
    if (!solve(run, &problem, solution))
        return false;
    double margin = solution->margin;
    if (!(margin > LEAST_MARGIN)) { /* the caller judges whether that matters */
        solution->margin = 0;
        return true;
    }
    for (size_t i = 0; i < pair->count; i++) {
        solution->beta[i] /= margin;
        if (solution->decisions)
            solution->decisions[i] /= margin;
    }
    solution->rho /= margin;
    solution->objective /= margin * margin;
    return true;
}

/* The rows with the least kernel sums, against a sample, will probably end at their bounds. NULL for few rows. */
static const Ranked *sparsest_first(Run *run, Arena *arena, const Problem *problem, size_t count) {
    enum { SAMPLED_ROWS = 192 };
    if (count < 10 * (size_t)SAMPLED_ROWS)
        return NULL;
    size_t positions[SAMPLED_ROWS];
    double weights[SAMPLED_ROWS], *sums = arena_array(arena, count, sizeof *sums);
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        positions[i] = i * count / SAMPLED_ROWS;
        weights[i] = -1;
    }
    Submatrix submatrix;
    bool ok = submatrix_of_pair(run, &submatrix, problem->matrix, 0, 1, false) && run_granted(run, arena) &&
              submatrix_combine(run, &submatrix, positions, weights, SAMPLED_ROWS, sums);
    submatrix_close(&submatrix);
    if (!ok)
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] = (Ranked){sums[i], i};
    ranking_sort(order, count);
    return order;
}

/* Only rows at their bounds may lie outside, so that nu bounds their share. The others are on the boundary to within
 * the tolerance, and rounding must not decide for them. */
static void take_in_boundary_rows(const Problem *problem, size_t count, Solution *solution) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = solution->beta[i] < problem->bound[i] ? fmin(least, solution->decisions[i]) : least;
    double shift = fmax(0, BOUNDARY_ROUNDING * fabs(solution->rho) - least);
    solution->rho -= shift;
    for (size_t i = 0; i < count; i++)
        solution->decisions[i] += shift;
}

static bool solve_one_class(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                            Solution *solution) {
    const Ranked *order = sparsest_first(run, arena, &problem, pair->count);
    double *wanted = solution->decisions;
    solution->decisions = wanted ? wanted : arena_buffer(arena, pair->count, sizeof(double));
    fill(solution->beta, problem.bound, order, pair->count, plan->nu * dense_sum(problem.bound, pair->count), 1);
    bool ok = run_granted(run, arena) && run_ok(run) && solve(run, &problem, solution);
    /* Decision values are of rho's size, which may be far below the 1 that the tolerance is meant for. */
    if (ok && solution->converged && fabs(solution->rho) < SMALL_RHO && fabs(solution->rho) > LEAST_MARGIN) {
        size_t iterations = solution->iterations;
        problem.tolerance *= fabs(solution->rho);
        problem.progress = 0;
        ok = solve(run, &problem, solution);
        solution->iterations += iterations;
    }
    if (ok && solution->converged)
        take_in_boundary_rows(&problem, pair->count, solution);
    solution->decisions = wanted;
    return ok;
}

/* A row has a variable for each side of the tube, whose width is not known. So the rows face themselves, as two classes
 * that share their kernel values. */
static bool solve_nu_regression(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                                Solution *solution) {
    size_t count = pair->count;
    double *room = arena_buffer(arena, 8 * count, sizeof *room);
    if (!run_granted(run, arena))
        return false;
    double *bound = room, *linear_term = room + 2 * count, total = plan->nu * dense_sum(problem.bound, count) / 2;
    Solution both = {.beta = room + 4 * count, .decisions = room + 6 * count};
    for (size_t side = 0; side < 2; side++) {
        memcpy(bound + side * count, problem.bound, count * sizeof *bound);
        memcpy(linear_term + side * count, problem.linear_term, count * sizeof *linear_term);
        fill(both.beta + side * count, bound, NULL, count, total, side ? -1 : 1);
    }
    problem.second_class = problem.first_class;
    problem.bound = bound;
    problem.linear_term = linear_term;
    problem.keeps_class_sums = true;
    if (!solve(run, &problem, &both))
        return false;
    for (size_t i = 0; i < count; i++)
        solution->beta[i] = both.beta[i] + both.beta[count + i];
    if (solution->decisions)
        memcpy(solution->decisions, both.decisions, count * sizeof(double));
    both.beta = solution->beta;
    both.decisions = solution->decisions;
    *solution = both;
    return true;
}

bool solve_dual(Run *run, const Plan *plan, const Pair *pair, Problem problem, Solution *solution) {
    if (plan->type == SVM_NU_SVC)
        return solve_nu_classes(run, plan, pair, problem, solution);
    problem.has_tube = plan->type == SVM_EPSILON_SVR;
    problem.tube = problem.has_tube ? plan->tube : 0;
    if (plan->type == SVM_C_SVC || plan->type == SVM_EPSILON_SVR)
        return solve(run, &problem, solution);
    Arena arena = {0};
    bool ok = (plan->type == SVM_ONE_CLASS ? solve_one_class : solve_nu_regression)(run, &arena, plan, pair, problem,
                                                                                    solution);
    arena_free(&arena);
    return ok;
}

void dual_start(const Plan *plan, const Pair *pair, const double *bound, double *beta) {
    if (plan->type == SVM_EPSILON_SVR)
        start_within_tube_bounds(beta, bound, pair->count);
    else
        start_within_bounds(beta, bound, pair->n_first, pair->count);
}
