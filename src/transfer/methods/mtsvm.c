/* MT-SVM (Wang and Hebert 2016) learns a sparse mix of the sources along with w:
 *
 *     minimise 1/2 |w - sum_j m_j w_j|^2 + eta/2 |m|^2 + rho |m|_1 + C sum hinge(y f(x)).
 *
 * With S the sources' values and t the dual of the 1-norm, each round is an SVM on K + S S' / eta with the target
 * y + S t / eta. Then z = S' beta, m = (z - t) / eta, and t becomes z clipped to [-rho, rho]. */
#include "base/dense.h"
#include "transfer/methods/registry.h"
#include "transfer/mix/mixture.h"

#include <math.h>

enum { ETA, RHO };
enum { MOST_ROUNDS = 200 };

/* Returns the greatest change of a weight. `t` and the sources' values are divided by sqrt(eta). */
static double update_mix(const Pair *pair, const PairValues *covering, const double *beta, double root_eta,
                         double limit, double *t) {
    double change = 0;
    for (size_t j = 0; j < covering->count; j++) {
        double z = 0;
        for (size_t i = 0; i < pair->count; i++)
            z += beta[i] * covering->values[i * covering->count + j];
        double clipped = fmax(-limit, fmin(limit, z));
        pair->mix[covering->sources[j]] = fabs(z) <= limit ? 0 : (z - t[j]) / root_eta;
        change = fmax(change, fabs(clipped - t[j]) / root_eta);
        t[j] = clipped;
    }
    return change;
}

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    const Mixture *mixture = plan->context;
    double root_eta = sqrt(plan->method_param),
           limit = method_option(&METHOD_MTSVM, mixture_of(plan)->settings, RHO) / root_eta;
    double *linear_term = arena_buffer(arena, pair->count, sizeof *linear_term),
           *t = arena_array(arena, mixture->count, sizeof *t);
    PairValues covering;
    if (!mixture_pair_values(arena, plan, pair, &covering))
        return run_out_of_memory(run);
    for (size_t i = 0; i < pair->count * covering.count; i++)
        covering.values[i] /= root_eta;
    problem.form = (KernelForm){.rank = covering.count, .factors = covering.values};
    problem.linear_term = linear_term;
    size_t iterations = 0;
    bool is_settled = false;
    for (size_t round = 0; round < MOST_ROUNDS && !is_settled; round++) {
        for (size_t i = 0; i < pair->count; i++)
            linear_term[i] = pair->linear_term[i] + dense_dot(covering.values + i * covering.count, t, covering.count);
        if (!solve(run, &problem, solution))
            return false;
        problem.progress = 0;
        iterations += solution->iterations;
        is_settled = update_mix(pair, &covering, solution->beta, root_eta, limit, t) < problem.tolerance / 10;
    }
    for (size_t i = 0; i < pair->count; i++)
        solution->decisions[i] += pair->linear_term[i] - linear_term[i];
    solution->iterations = iterations;
    solution->converged &= is_settled;
    return true;
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    plan->solve = solve_pair;
    return mixture_plan(run, arena, request, true, plan) != NULL;
}

const Method METHOD_MTSVM = {
    .name = "mtsvm",
    .plan = make_plan,
    .options = {[ETA] = {"mtsvm_eta", OWN_POSITIVE, 1, "mtsvm: the penalty on the squares of the sources' weights"},
                [RHO] = {"mtsvm_rho", OWN_NOT_NEGATIVE, 0.1, "mtsvm: the penalty on their sizes, which drops sources"}},
    .has_method_param = true,
};
