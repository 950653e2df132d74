#include "train/train.h"

#include "blend/blend.h"
#include "fit/fit.h"
#include "model/reference.h"
#include "train/check.h"
#include "train/gathered.h"
#include "train/head_start.h"
#include "transfer/align.h"
#include "transfer/carry/source_rows.h"
#include "transfer/choose_scaling.h"
#include "transfer/labels.h"

#include <math.h>
#include <stdio.h>

/* Of the progress, where there is a search. */
static const double SEARCH_PROGRESS = 0.85;

/* Where a search for the tube starts, in units of the values' spread. */
static const double USUAL_TUBE = 0.1;

void balance_unless_weighted(Settings *settings, const Dataset *data) {
    if (!settings->given[OPTION_CLASS_WEIGHT] && settings->type == SVM_C_SVC)
        settings->balanced = settings->weights.count == 0 && !data->weights;
}

static bool leave_out_weightless_classes(Run *run, Arena *arena, Request *request) {
    const Settings *settings = request->settings;
    bool any = false;
    for (size_t i = 0; i < settings->weights.count; i++)
        any |= settings->weights.items[i].value == 0;
    if (!any || !request->data->labels || settings->type != SVM_C_SVC)
        return true;
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    double *weights = arena_buffer(arena, request->data->count, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    for (size_t r = 0; r < data->count; r++) {
        bool is_out = fabs(data->labels[r]) <= INT32_MAX && class_weight(settings, (int32_t)data->labels[r]) == 0;
        weights[r] = is_out ? 0 : dataset_weight(data, r);
    }
    data->weights = weights;
    request->data = data;
    return true;
}

bool prepare_request(Run *run, Arena *arena, Request *request) {
    return request_suit_type(run, arena, request) && leave_out_weightless_classes(run, arena, request) &&
           (method_of(request)->ignores_columns || align_columns(run, arena, request)) && check_request(run, request);
}

static bool open_records(Run *run, Arena *arena, const Request *request, Plan *plan) {
    SourceRecord *records = arena_array(arena, request->n_sources, sizeof *records);
    for (size_t s = 0; records && s < request->n_sources; s++)
        records[s] = (SourceRecord){.name = request->sources[s].name,
                                    .divergence = NAN,
                                    .evidence = NAN,
                                    .weight = NAN,
                                    .gave = arena_array(arena, plan->classes.count, sizeof(size_t))};
    plan->provenance.sources = records;
    plan->provenance.n_sources = request->n_sources;
    return run_granted(run, arena);
}

static void close_records(Run *run, const Request *request, const Plan *plan) {
    for (size_t s = 0; s < plan->provenance.n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        if (!outcome_is_use(record->outcome) && plan_keeps_from(plan, s))
            record->outcome = SOURCE_KEPT;
        if (!request->in_fold && record->outcome >= SOURCE_NO_VECTORS && record->outcome <= SOURCE_OTHER_KERNEL)
            run_say(run, ACCGEN_EVENT_WARNING, "source %s is skipped: %s", record->name,
                    outcome_reason(record->outcome));
    }
}

/* The data's rows, those of kept classes, and those that the method takes from the sources. */
static bool select_rows(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Method *method = method_of(request);
    bool keeps = request->settings->keep && request->n_sources > 0;
    return plan_rows(run, arena, request->data, request->settings, plan) &&
           (!keeps || keep_classes(run, arena, request, plan)) && open_records(run, arena, request, plan) &&
           (!keeps || keep_vectors(run, arena, request, plan)) &&
           (request->data->has_no_classes || name_classes(run, arena, request, plan)) &&
           (!method->select || method->select(run, arena, request, plan));
}

/* Sources whose features the method never reads have no say in it. */
static bool scale(Run *run, Arena *arena, Request request, Plan *plan) {
    if (method_of(&request)->ignores_columns || (method_of(&request) == &METHOD_SVMPLUS && request.data->privileged))
        request.n_sources = 0;
    return choose_scaling(run, arena, &request, plan) &&
           (request.settings->blend < 2 || blend_prepare(run, arena, request.data, request.settings, plan));
}

static bool plan_pairs(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    method_options(method, settings, plan->options);
    if (method->has_method_param)
        plan->method_param = plan->options[0];
    if (!method->plan(run, arena, request, plan))
        return false;
    plan->provenance.method = method->name;
    close_records(run, request, plan);
    return !settings->starts_from_sources || plan->kernel.kind == KERNEL_PRECOMPUTED ||
           head_start_find(run, arena, request, plan);
}

/* Takes its part of request->progress. */
static bool tune(Run *run, Request *request, Plan *plan) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    bool frees_tube = plan->type == SVM_EPSILON_SVR && !settings->given[OPTION_EPSILON];
    bool has_cost = !method->has_no_cost && plan->type != SVM_NU_SVC;
    if (frees_tube)
        plan->method_param = three_digits(USUAL_TUBE * plan_spread(plan));
    SearchTask task = {
        .frees_cost = !settings->given[OPTION_COST] && has_cost,
        .frees_gamma = !settings->given[OPTION_GAMMA] && kernel_has_gamma(plan->kernel.kind) && !method->fixes_gamma,
        .frees_method_param = plan->type == SVM_EPSILON_SVR
                                  ? frees_tube
                                  : plan->method_param > 0 && isnan(settings->own[method_number(method)][0]),
        .may_sample = method->takes_any_rows,
        .progress = SEARCH_PROGRESS * request->progress};
    bool has_grid = settings->cost_grid || settings->gamma_grid;
    if (settings->gamma_grid && method->fixes_gamma)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the method %s takes its source's gamma, and no grid", method->name);
    if (settings->cost_grid && plan->type == SVM_NU_SVC)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "nu-SVC has no C, and takes no grid of it");
    task.frees_cost &= !settings->cost_grid;
    task.frees_gamma &= !settings->gamma_grid;
    bool searches =
        task.frees_cost || task.frees_gamma || frees_tube || (task.frees_method_param && method->has_method_param);
    if (!searches && !has_grid)
        return true;
    keep_limit_search(request, plan, &task);
    request->progress -= task.progress;
    task.progress /= searches && has_grid ? 2 : 1;
    if ((searches && !search_settings(run, &task, settings, plan)) ||
        (has_grid && !search_grid(run, settings, task.progress, plan)))
        return false;
    char gamma[48] = "", method_param[96] = "";
    if (kernel_has_gamma(plan->kernel.kind))
        snprintf(gamma, sizeof gamma, ", gamma = %g", plan->kernel.gamma);
    if (method->has_method_param)
        snprintf(method_param, sizeof method_param, ", %s = %g", method->options[0].name, plan->method_param);
    if (plan->type == SVM_EPSILON_SVR)
        snprintf(method_param, sizeof method_param, ", epsilon = %g", plan->method_param);
    if (!request->in_fold)
        run_say(run, ACCGEN_EVENT_NOTE, "tuned: %s = %g%s%s", plan->type == SVM_NU_SVC ? "nu" : "C",
                plan->type == SVM_NU_SVC ? plan->nu : plan->cost, gamma, method_param);
    return run_ok(run);
}

static bool profile_own_rows(Run *run, Arena *arena, const Plan *plan, Model *model) {
    if (plan->kernel.kind == KERNEL_PRECOMPUTED)
        return true;
    Row *rows = arena_buffer(arena, plan->count, sizeof *rows);
    if (!run_granted(run, arena))
        return false;
    size_t count = plan_own_rows(plan, plan->rows, rows);
    /* No row of a kept class is the data's own, yet the model expects such rows. */
    for (size_t row = plan->classes.starts[plan->n_own_classes]; row < plan->count; row++)
        rows[count++] = plan->rows[row];
    return reference_measure(run, &model->arena, model, rows, count, &model->profile);
}

Model *train_model(Run *run, const Request *given) {
    Settings settings = *given->settings;
    Request request = *given;
    request.settings = &settings;
    settings.tune |= settings.cost_grid || settings.gamma_grid;
    if (settings.type != SVM_C_SVC) { /* as in LIBSVM, class weights are for C-SVC alone */
        settings.weights.count = 0;
        settings.balanced = 0;
    }
    if (method_of(&request)->is_automatic) {
        balance_unless_weighted(&settings, request.data);
        settings.tune = 1;
    }
    Dataset sample = *given->data;
    sample.count = given->n_sampled ? given->n_sampled : sample.count;
    request.data = &sample;
    Arena arena = {0};
    Plan plan = {0};
    bool planned = select_rows(run, &arena, &request, &plan) && scale(run, &arena, request, &plan) &&
                   plan_pairs(run, &arena, &request, &plan) &&
                   (!settings.tune || plan.is_settled || tune(run, &request, &plan));
    if (planned && settings.tune && plan.targets && !settings.given[OPTION_TOLERANCE]) /* in the values' own units */
        settings.tolerance *= plan_spread(&plan);
    bool blends = settings.blend > 1;
    Model *model = NULL;
    Plan whole = plan;
    if (planned && (!given->n_sampled || gathered_join(run, &arena, given, &whole)))
        model = blends ? blend_fit(run, &arena, &plan, &settings, request.progress)
                       : fit_model(run, &whole, &settings, request.progress);
    if (model && !request.in_fold && (!settings.tune || settings.given[OPTION_GAMMA]))
        check_gamma(run, &plan, model);
    if (model && !request.in_fold)
        profile_own_rows(run, &arena, &plan, model);
    if (model && !request.in_fold && blends && run_ok(run))
        blend_layout(run, &arena, &plan, settings.blend, model);
    arena_free(&arena);
    return model_unless_failed(run, model);
}
