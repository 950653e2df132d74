/* SVM+ (Vapnik and Vashist 2009) models each row's slack from privileged features x*, which only training sees:
 *
 *     minimise 1/2 |w|^2 + gamma/2 |w*|^2 + C sum xi_i,  with xi_i = w*.phi*(x*_i) + b* >= 0 and y_i f(x_i) >= 1 -
 * xi_i.
 *
 * Without such features, x* is y times the sources' values. The dual has a >= 0 and r >= 0, and with D = a + r - C it
 * minimises 1/2 a'Qa - sum a + D'K*D / (2 gamma), for y'a = 0 and sum D = 0. Two equalities do not fit SMO, so each
 * step here is the steepest of five moves that keep both. */
#include "base/dense.h"
#include "fit/pair.h"
#include "transfer/methods/registry.h"
#include "transfer/mix/mixture.h"

#include <math.h>

enum { GAMMA, STAR_GAMMA };
enum { FIRST, SECOND, SLACKS, GROUPS }; /* a of each class, and r */

/* Variable i < count is a_i, and count + i is r_i. */
typedef struct {
    size_t count, n_first;
    double *const *kernel, *const *star; /* the second is K* / gamma */
    const double *bound, *sign;
    double *values, *gradients;
} Dual;

typedef struct {
    size_t count, variables[3];
    double amounts[3];
} Move;

/* A group's least gradient, and its greatest among the variables above 0; SIZE_MAX where there is none. */
typedef struct {
    size_t low, high;
} Ends;

static Ends ends_of(const Dual *dual, size_t group) {
    size_t bounds[] = {0, dual->n_first, dual->count, 2 * dual->count};
    Ends ends = {SIZE_MAX, SIZE_MAX};
    double least = INFINITY, greatest = -INFINITY;
    for (size_t v = bounds[group]; v < bounds[group + 1]; v++) {
        if (dual->gradients[v] < least && dual->bound[group == SLACKS ? v - dual->count : v] > 0)
            least = dual->gradients[ends.low = v];
        if (dual->gradients[v] > greatest && dual->values[v] > 0)
            greatest = dual->gradients[ends.high = v];
    }
    return ends;
}

static double steepest_move(const Dual *dual, Move *best) {
    Ends first = ends_of(dual, FIRST), second = ends_of(dual, SECOND), slacks = ends_of(dual, SLACKS);
    const Move moves[] = {{2, {first.low, first.high}, {1, -1}},
                          {2, {second.low, second.high}, {1, -1}},
                          {2, {slacks.low, slacks.high}, {1, -1}},
                          {3, {first.low, second.low, slacks.high}, {1, 1, -2}},
                          {3, {first.high, second.high, slacks.low}, {-1, -1, 2}}};
    double steepest = 0;
    for (const Move *move = moves; move < moves + sizeof moves / sizeof *moves; move++) {
        double slope = 0;
        for (size_t k = 0; k < move->count; k++)
            slope += move->variables[k] == SIZE_MAX ? (double)INFINITY
                                                    : move->amounts[k] * dual->gradients[move->variables[k]];
        if (slope < steepest) {
            steepest = slope;
            *best = *move;
        }
    }
    return steepest;
}

static size_t row_of(const Dual *dual, size_t variable) {
    return variable < dual->count ? variable : variable - dual->count;
}

static double hessian(const Dual *dual, size_t u, size_t v) {
    size_t n = dual->count;
    return dual->star[row_of(dual, u)][row_of(dual, v)] +
           (u < n && v < n ? dual->sign[u] * dual->sign[v] * dual->kernel[u][v] : 0);
}

static void take_move(const Dual *dual, const Move *move, double slope) {
    double curvature = 0, step = INFINITY;
    for (size_t k = 0; k < move->count; k++) {
        for (size_t l = 0; l < move->count; l++)
            curvature += move->amounts[k] * move->amounts[l] * hessian(dual, move->variables[k], move->variables[l]);
        if (move->amounts[k] < 0)
            step = fmin(step, dual->values[move->variables[k]] / -move->amounts[k]);
    }
    step = fmin(step, -slope / fmax(curvature, 1e-12));
    for (size_t k = 0, n = dual->count; k < move->count; k++) {
        size_t v = move->variables[k];
        double change = step * move->amounts[k], in_kernel = v < n ? change * dual->sign[v] : 0;
        const double *star = dual->star[row_of(dual, v)], *kernel = dual->kernel[row_of(dual, v)];
        dual->values[v] += change;
        for (size_t i = 0; i < n; i++) {
            dual->gradients[i] += change * star[i] + in_kernel * dual->sign[i] * kernel[i];
            dual->gradients[n + i] += change * star[i];
        }
    }
}

/* The mean of minus the gradient over a group's variables above 0. */
static double level_of(const Dual *dual, size_t group) {
    double sum = 0, count = 0;
    for (size_t i = group == FIRST ? 0 : dual->n_first; i < (group == FIRST ? dual->n_first : dual->count); i++) {
        sum -= dual->values[i] > 0 ? dual->gradients[i] : 0;
        count += dual->values[i] > 0;
    }
    size_t low = ends_of(dual, group).low;
    return count > 0 ? sum / count : low == SIZE_MAX ? 0 : -dual->gradients[low];
}

static void read_solution(const Dual *dual, Solution *solution) {
    size_t n = dual->count;
    solution->rho = (level_of(dual, SECOND) - level_of(dual, FIRST)) / 2;
    for (size_t i = 0; i < n; i++) {
        double slack = dual->gradients[n + i], margin = dual->gradients[i] + 1 - slack;
        solution->beta[i] = dual->sign[i] * dual->values[i];
        solution->decisions[i] = dual->sign[i] * margin - solution->rho;
        solution->objective +=
            dual->values[i] * (margin / 2 - 1) + (dual->values[i] + dual->values[n + i] - dual->bound[i]) * slack / 2;
    }
}

static void fill_star(const Plan *plan, const Pair *pair, PairValues *covering, double **star) {
    const Row *privileged = mixture_of(plan)->own;
    double width = method_option(&METHOD_SVMPLUS, mixture_of(plan)->settings, STAR_GAMMA);
    Kernel kernel = {.kind = width > 0 ? KERNEL_RBF : KERNEL_LINEAR, .gamma = width};
    for (size_t i = 0; i < pair->count; i++) {
        for (size_t j = 0; j < covering->count; j++)
            covering->values[i * covering->count + j] *= pair->linear_term[i];
        for (size_t j = 0; j <= i; j++) {
            Row a = privileged ? privileged[plan->origins[pair_row(plan, pair, i)]]
                               : sparse_row(covering->values + i * covering->count, NULL, covering->count);
            Row b = privileged ? privileged[plan->origins[pair_row(plan, pair, j)]]
                               : sparse_row(covering->values + j * covering->count, NULL, covering->count);
            star[i][j] = star[j][i] = kernel_value(&kernel, &a, &b) / plan->method_param;
        }
    }
}

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    PairValues covering;
    if (!mixture_pair_values(arena, plan, pair, &covering))
        return run_out_of_memory(run);
    if (covering.count == 0 && !mixture_of(plan)->own)
        return solve(run, &problem, solution);
    size_t n = pair->count, most = problem.most_iterations ? problem.most_iterations : 100000 + 2000 * n;
    double **star = dense_new(arena, n), *room = arena_array(arena, 4 * n, sizeof *room);
    double **kernel = pair_whole_kernel(run, arena, &problem);
    if (!kernel)
        return false;
    fill_star(plan, pair, &covering, star);
    Dual dual = {n, pair->n_first, kernel, star, problem.bound, pair->linear_term, room, room + 2 * n};
    for (size_t i = 0; i < n; i++) {
        dual.values[n + i] = problem.bound[i];
        dual.gradients[i] = -1;
    }
    for (Move move = {0}; solution->iterations < most && (solution->iterations % 64 || run_continues(run));
         solution->iterations++) {
        double slope = steepest_move(&dual, &move);
        if ((solution->converged = slope > -problem.tolerance))
            break;
        take_move(&dual, &move, slope);
    }
    read_solution(&dual, solution);
    run_advance(run, problem.progress);
    return run_ok(run);
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Mixture *mixture = mixture_plan(run, arena, request, !request->data->privileged, plan);
    if (!mixture)
        return false;
    mixture->own = request->data->privileged;
    for (size_t s = 0; mixture->own && s < request->n_sources; s++)
        plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    plan->solve = solve_pair;
    plan->finish = NULL; /* the sources shape the slacks, and stay out of the model */
    return true;
}

static const char *object(const Request *request) {
    if (request->data->privileged)
        return request->settings->keep ? "kept classes have no privileged features" : NULL;
    return request->n_sources ? NULL : "it needs sources or privileged features";
}

const Method METHOD_SVMPLUS = {
    .name = "svmplus",
    .plan = make_plan,
    .objection = object,
    .options =
        {[GAMMA] = {"svmplus_gamma", OWN_POSITIVE, 1, "svmplus: the penalty on the slack's own weights"},
         [STAR_GAMMA] = {"svmplus_rbf", OWN_NOT_NEGATIVE, 0,
                         "svmplus: the gamma of an RBF kernel on the privileged features; 0 is the linear kernel"}},
    .has_method_param = true,
    .most_rows = 5000,
};
