#include "train/tuning.h"

#include "transfer/carry/source_rows.h"

#include <math.h>
#include <stdio.h>

/* Of the progress, where there is a search. */
static const double SEARCH_PROGRESS = 0.85;

/* Where a search for the tube starts, in units of the values' spread. */
static const double USUAL_TUBE = 0.1;

static void say_tuned(Run *run, const Method *method, const Plan *plan) {
    char gamma[48] = "", third[96] = "";
    if (kernel_has_gamma(plan->kernel.kind))
        snprintf(gamma, sizeof gamma, ", gamma = %g", plan->kernel.gamma);
    if (method->has_method_param)
        snprintf(third, sizeof third, ", %s = %g", method->options[0].name, plan->method_param);
    if (plan->type == SVM_EPSILON_SVR)
        snprintf(third, sizeof third, ", epsilon = %g", plan->tube);
    run_say(run, ACCGEN_EVENT_NOTE, "tuned: %s = %g%s%s", plan->type == SVM_NU_SVC ? "nu" : "C",
            plan->type == SVM_NU_SVC ? plan->nu : plan->cost, gamma, third);
}

bool tune_plan(Run *run, Request *request, Plan *plan) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    if (settings->gamma_grid && method->fixes_gamma)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the method %s takes its source's gamma, and no grid", method->name);
    if (settings->cost_grid && plan->type == SVM_NU_SVC)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "nu-SVC has no C, and takes no grid of it");
    SearchTask task = {.frees_cost = !settings->given[OPTION_COST] && !settings->cost_grid && !method->has_no_cost &&
                                     plan->type != SVM_NU_SVC,
                       .frees_gamma = !settings->given[OPTION_GAMMA] && !settings->gamma_grid && !method->fixes_gamma &&
                                      kernel_has_gamma(plan->kernel.kind),
                       .frees_tube = plan->type == SVM_EPSILON_SVR && !settings->given[OPTION_EPSILON],
                       .frees_method_param = plan->method_param > 0 && isnan(settings->own[method_number(method)][0]),
                       .may_sample = method->takes_any_rows,
                       .progress = SEARCH_PROGRESS * request->progress};
    bool has_grid = settings->cost_grid || settings->gamma_grid;
    bool searches =
        task.frees_cost || task.frees_gamma || task.frees_tube || (task.frees_method_param && method->has_method_param);
    if (!searches && !has_grid)
        return true;
    if (task.frees_tube)
        plan->tube = three_digits(USUAL_TUBE * plan_spread(plan));
    keep_limit_search(request, plan, &task);
    if (method->suit_search)
        method->suit_search(request, plan, &task);
    request->progress -= task.progress;
    task.progress /= searches && has_grid ? 2 : 1;
    if ((!searches || search_settings(run, &task, settings, plan)) &&
        (!has_grid || search_grid(run, settings, task.progress, plan)))
        say_tuned(run, method, plan);
    return run_ok(run);
}
