/* HMCA (Mozafari and Jamzad 2016), reconstructed from its description. Only one source's offset transfers, so that
 * source may have any features:
 *
 *     minimise 1/2 |w|^2 + Gamma/2 (b - b_s)^2 + C sum hinge(y f(x)),  with f = w.phi(x) + b.
 *
 * At the optimum b = b_s + sum beta / Gamma. */
#include "solver/offset.h"
#include "transfer/methods/method.h"
#include "transfer/mix/mixture.h"

static bool solve_pair(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                       Solution *solution) {
    (void)arena;
    size_t source = mixture_of(plan)->chosen;
    if (!source_covers(plan, source, pair))
        return solve(run, &problem, solution);
    return solve_anchored(run, &problem, source_offset(plan, source, pair), 1 / plan->method_param, solution);
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Mixture *mixture = mixture_plan(run, arena, request, false, plan);
    plan->solve = solve_pair;
    return mixture && mixture_choose_one(run, request, mixture, NULL, plan);
}

const Method METHOD_HMCA = {
    .name = "hmca",
    .plan = make_plan,
    .options = {{"hmca_gamma", OWN_POSITIVE, 1, "hmca: the pull on the offset towards the source's"}},
    .has_method_param = true,
    .ignores_columns = true,
};
