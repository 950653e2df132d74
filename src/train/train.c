#include "train/train.h"

#include "blend/blend.h"
#include "model/reference.h"
#include "train/check.h"
#include "train/head_start.h"
#include "train/planning.h"
#include "train/tuning.h"
#include "transfer/align.h"

#include <math.h>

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

/* What the user asked, with the defaults that depend on the method and the type. */
static Settings settings_in_effect(const Request *request) {
    Settings settings = *request->settings;
    settings.tune |= settings.cost_grid || settings.gamma_grid || method_of(request)->is_automatic;
    if (method_of(request)->is_automatic)
        balance_unless_weighted(&settings, request->data);
    if (settings.type != SVM_C_SVC) { /* as in LIBSVM, class weights are for C-SVC alone */
        settings.weights.count = 0;
        settings.balanced = 0;
    }
    return settings;
}

static void report_sources(Run *run, const Request *request, const Plan *plan) {
    if (method_of(request)->report)
        method_of(request)->report(run, request, plan);
    for (size_t s = 0; s < plan->provenance.n_sources; s++) {
        const SourceRecord *record = &plan->provenance.sources[s];
        if (record->outcome >= SOURCE_NO_VECTORS && record->outcome <= SOURCE_OTHER_KERNEL)
            run_say(run, ACCGEN_EVENT_WARNING, "source %s is skipped: %s", record->name,
                    outcome_reason(record->outcome));
    }
}

/* What a model that is kept needs beside its function. */
static bool complete_model(Run *run, Arena *arena, const Settings *settings, const Plan *plan, Model *model) {
    if (plan_is_svm(plan) && (!settings->tune || settings->given[OPTION_GAMMA]))
        check_gamma(run, plan, model);
    return profile_own_rows(run, arena, plan, model) &&
           (settings->blend < 2 || blend_layout(run, arena, plan, settings->blend, model));
}

static Model *tune_and_fit(Run *run, Arena *arena, Request request, Round round, const Dataset *data, Plan *plan) {
    const Settings *settings = request.settings;
    if (settings->tune && plan_is_svm(plan) && !tune_plan(run, &request, plan))
        return NULL;
    if (settings->tune && plan->targets && !settings->given[OPTION_TOLERANCE]) /* in the values' own units */
        plan->tolerance *= plan_spread(plan);
    FitTask task = {settings, request.progress};
    if (settings->starts_from_sources && plan->kernel.kind != KERNEL_PRECOMPUTED)
        task.margins = head_start_find(run, arena, &request, plan);
    Plan whole = *plan;
    if (!run_ok(run) || (round.n_sampled && !gathered_join(run, arena, data, round, &whole, &task)))
        return NULL;
    Model *model = settings->blend > 1 ? blend_fit(run, arena, plan, task) : fit_model(run, &whole, &task);
    if (model && !request.in_fold)
        complete_model(run, arena, settings, plan, model);
    return model_unless_failed(run, model);
}

Model *train_round(Run *run, const Request *given, Round round) {
    Settings settings = settings_in_effect(given);
    Dataset sample = *given->data;
    sample.count = round.n_sampled ? round.n_sampled : sample.count;
    Request request = *given;
    request.settings = &settings;
    request.data = &sample;
    Arena arena = {0};
    Plan plan;
    Model *model = NULL;
    if (plan_request(run, &arena, &request, &plan)) {
        report_sources(run, &request, &plan);
        model = tune_and_fit(run, &arena, request, round, given->data, &plan);
    }
    arena_free(&arena);
    return model;
}
