#include "fit/pair.h"

#include "fit/duals.h"

#include "base/dense.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool pair_pose(Run *run, Arena *arena, const Plan *plan, size_t first, size_t second, Pair *pair) {
    *pair = plan_pair(plan, first, second);
    pair->bound = arena_buffer(arena, pair->count, sizeof(double));
    pair->linear_term = arena_buffer(arena, pair->count, sizeof(double));
    pair->start = arena_array(arena, pair->count, sizeof(double));
    pair->mix = arena_array(arena, plan->n_mixed, sizeof(double));
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < pair->count; i++) {
        pair->bound[i] = pair->cost * plan->weights[pair_row(plan, pair, i)];
        pair->linear_term[i] = plan->targets             ? plan->targets[i]
                               : plan->type != SVM_C_SVC ? 0
                               : i < pair->n_first       ? 1
                                                         : -1;
    }
    if (plan->pose && !plan->pose(run, arena, plan, pair))
        return false;
    for (size_t i = 0; i < pair->count; i++)
        if (!isfinite(pair->bound[i]) && !isinf(pair->cost))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a row's bound overflows; lower C or the weights");
    return true;
}

Problem pair_problem(const Plan *plan, const Pair *pair, KernelMatrix *matrix, const Settings *settings) {
    return (Problem){.matrix = matrix,
                     .first_class = pair->first,
                     .second_class = pair->second,
                     .form = pair->form,
                     .bound = pair->bound,
                     .linear_term = pair->linear_term,
                     .tolerance = plan->tolerance,
                     .shrinking = settings->shrinking,
                     .most_iterations = settings->max_iterations};
}

/* With no bound on them, the coefficients of rows that cannot be separated grow for ever, while w does not. At the
 * optimum |w|^2 = sum |beta|, and their ratio is about the part of the way that the solver has come. */
static bool solve_hard_margin(Run *run, const Plan *plan, const Pair *pair, Problem problem, Solution *solution) {
    static const double HOPELESS = 1e-3;
    enum { MOST_ROUNDS = 100 };
    bool has_own_limit = problem.most_iterations > 0;
    problem.most_iterations = has_own_limit ? problem.most_iterations : 100000 + 100 * pair->count;
    double progress = 1;
    for (size_t round = 0, iterations = 0; round < MOST_ROUNDS && progress > HOPELESS; round++) {
        if (!solve(run, &problem, solution))
            return false;
        solution->iterations = iterations += solution->iterations;
        double sum = 0, reach = 0;
        for (size_t i = 0; i < pair->count; i++) {
            const Row *row = &plan->scaled[pair_row(plan, pair, i)];
            sum += fabs(solution->beta[i]);
            reach += fabs(solution->beta[i] * kernel_value(&plan->kernel, row, row));
        }
        bool is_noise = reach * DBL_EPSILON > 1e-2; /* rounding can part even equal rows */
        if (!is_noise && (solution->converged || has_own_limit))
            return true;
        progress = is_noise ? 0 : 2 * (solution->objective + sum) / sum;
        problem.progress = 0;
    }
    return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "the classes %s and %s cannot be separated, or only by a margin too thin to find; a hard margin "
                    "(C = inf) needs that, so give a finite C",
                    spell(&plan->names, plan->classes.labels[pair->first]).text,
                    spell(&plan->names, plan->classes.labels[pair->second]).text);
}

bool pair_solve(Run *run, const Plan *plan, const Pair *pair, const Problem *problem, Solution *solution) {
    if (plan->type == SVM_C_SVC &&
        (pair->n_first == 0 || pair->n_first == pair->count)) { /* a kept class has no points */
        *solution = (Solution){solution->beta, solution->decisions, .converged = true};
        for (size_t i = 0; solution->decisions && i < pair->count; i++)
            solution->decisions[i] = 0;
        return true;
    }
    if (isinf(pair->cost))
        return solve_hard_margin(run, plan, pair, *problem, solution);
    if (!plan->solve)
        return solve_dual(run, plan, pair, *problem, solution);
    Arena arena = {0};
    Solution whole = {.beta = solution->beta, .decisions = arena_buffer(&arena, pair->count, sizeof(double))};
    memset(pair->mix, 0, plan->n_mixed * sizeof(double));
    bool ok =
        run_granted(run, &arena) && plan->solve(run, &arena, plan, pair, *problem, &whole) && run_granted(run, &arena);
    double check = whole.rho;
    for (size_t i = 0; ok && i < pair->count + plan->n_mixed; i++)
        check += 0 * (i < pair->count ? whole.beta[i] : pair->mix[i - pair->count]);
    if (ok && solution->decisions)
        memcpy(solution->decisions, whole.decisions, pair->count * sizeof(double));
    whole.decisions = solution->decisions;
    *solution = whole;
    arena_free(&arena);
    return ok && (isfinite(check) ||
                  RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the solution overflows; scale the features, or lower C"));
}

double **pair_whole_kernel(Run *run, Arena *arena, const Problem *problem) {
    Submatrix submatrix;
    double **lines = NULL;
    if (submatrix_of_pair(run, &submatrix, problem->matrix, problem->first_class, problem->second_class, true)) {
        size_t *positions = arena_buffer(arena, submatrix.count, sizeof *positions);
        lines = dense_new(arena, round_up(submatrix.count, MAX_LANES));
        for (size_t i = 0; lines && i < submatrix.count; i++)
            positions[i] = i;
        if (run_granted(run, arena))
            submatrix_gram(run, &submatrix, positions, submatrix.count, (void *const *)lines);
    }
    submatrix_close(&submatrix);
    return run_ok(run) ? lines : NULL;
}
