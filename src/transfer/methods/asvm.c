/* A-SVM (Yang, Yan and Hauptmann 2007) learns a correction to the sources' weighted mean F = sum_j t_j s_j:
 *
 *     minimise 1/2 |v|^2 + C sum hinge(y f(x)),  with f = F + v.phi(x) + b.
 *
 * That is the usual dual with the linear term y - F. The authors' form has no b. */
#include "solver/offset.h"
#include "transfer/methods/registry.h"
#include "transfer/mix/mixture.h"

enum { PRIOR, OFFSET };

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    const Mixture *mixture = plan->context;
    double *linear_term = arena_copy(arena, pair->linear_term, pair->count, sizeof *linear_term);
    PairValues covering;
    if (!mixture_pair_values(arena, plan, pair, &covering))
        return run_out_of_memory(run);
    for (size_t j = 0; j < covering.count; j++) {
        size_t source = covering.sources[j];
        pair->mix[source] =
            plan->method_param * (mixture->weights ? mixture->weights[source] : 1 / (double)covering.count);
        for (size_t i = 0; i < pair->count; i++)
            linear_term[i] -= pair->mix[source] * covering.values[i * covering.count + j];
    }
    problem.linear_term = linear_term;
    bool has_offset = method_option(&METHOD_ASVM, mixture_of(plan)->settings, OFFSET) != 0;
    if (!(has_offset ? solve(run, &problem, solution) : solve_anchored(run, &problem, 0, 0, solution)))
        return false;
    for (size_t i = 0; i < pair->count; i++)
        solution->decisions[i] += pair->linear_term[i] - linear_term[i];
    return true;
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    plan->solve = solve_pair;
    return mixture_plan(run, arena, request, true, plan) != NULL;
}

const Method METHOD_ASVM = {
    .name = "asvm",
    .plan = make_plan,
    .options = {[PRIOR] = {"asvm_prior", OWN_NOT_NEGATIVE, 1, "asvm: multiplies the sources' weights"},
                [OFFSET] = {"asvm_offset", OWN_SWITCH, 1, "asvm: learns an offset of its own"}},
    .has_method_param = true,
};
