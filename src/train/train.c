#include "train/train.h"

#include "fit/fit.h"
#include "transfer/measure/column_units.h"
#include "transfer/measure/overlap.h"
#include "transfer/methods/head_start.h"
#include "transfer/methods/keep.h"
#include "transfer/sources/align.h"
#include "transfer/sources/labels.h"

#include <math.h>
#include <stdio.h>

/* Of the progress, where there is a search. */
static const double SEARCH_PROGRESS = 0.85;

void balance_unless_weighted(Settings *settings, const Dataset *data) {
    if (!is_given(settings, OPTION_CLASS_WEIGHT))
        settings->balanced = settings->weights.count == 0 && !data->weights;
}

static bool leave_out_weightless_classes(Run *run, Arena *arena, Request *request) {
    const Settings *settings = request->settings;
    bool any = false;
    for (size_t i = 0; i < settings->weights.count; i++)
        any |= settings->weights.items[i].value == 0;
    if (!any || !request->data->labels)
        return true;
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    double *weights = arena_buffer(arena, request->data->count, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    for (size_t r = 0; r < data->count; r++) {
        bool is_out = fabs(data->labels[r]) <= INT32_MAX && class_weight(settings, (int32_t)data->labels[r]) == 0;
        weights[r] = is_out ? 0 : data->weights ? data->weights[r] : 1;
    }
    data->weights = weights;
    request->data = data;
    return true;
}

bool prepare_request(Run *run, Arena *arena, Request *request) {
    return leave_out_weightless_classes(run, arena, request) && align_columns(run, arena, request);
}

static bool learns_from_rows(const Request *request) {
    const Method *method = method_of(request);
    return request->n_sources > 0 && method != &METHOD_NONE && !method->ignores_columns;
}

bool check_overlap(Run *run, const Request *request) {
    Arena arena = {0};
    bool ok = !learns_from_rows(request) || overlap_find(run, &arena, request, request->data);
    arena_free(&arena);
    return ok;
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

const char *method_objection(const Request *request, const Classes *classes, size_t divisor, char *room, size_t size) {
    const Method *method = method_of(request);
    const Settings *settings = request->settings;
    if (isinf(settings->cost) && (method != &METHOD_NONE || settings->tune || settings->cost_grid ||
                                  settings->gamma_grid || settings->starts_from_sources))
        return "a hard margin (C = inf) is for a plain SVM, with no tuning and no start from sources";
    size_t largest = 0, second = 0;
    for (size_t c = 0; c < classes->count; c++) {
        second = larger_size(second, smaller_size(largest, class_size(classes, c)));
        largest = larger_size(largest, class_size(classes, c));
    }
    if (method->most_rows == 0 || largest + second <= method->most_rows / divisor)
        return method->objection ? method->objection(request) : NULL;
    snprintf(room, size, "its time grows with the cube of the rows, and two classes have %zu, where it takes %zu",
             largest + second, method->most_rows / divisor);
    return room;
}

static bool check_classes(Run *run, const Request *request, const Classes *classes) {
    const Settings *settings = request->settings;
    bool transfers = request->n_sources > 0 && (method_of(request) != &METHOD_NONE || settings->keep);
    char room[160];
    const char *objection = method_objection(request, classes, 1, room, sizeof room);
    if (objection)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the method %s cannot train here: %s", method_of(request)->name,
                        objection);
    if (request->data->privileged && method_of(request) != &METHOD_SVMPLUS)
        run_say(run, ACCGEN_EVENT_WARNING, "only the method svmplus uses privileged features");
    if (transfers && settings->kernel == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "transfer needs the rows' features, which a precomputed kernel lacks");
    for (size_t i = 0; i < settings->weights.count; i++)
        if (class_with_label(classes->labels, classes->count, settings->weights.items[i].label) == NO_CLASS &&
            !settings->keep && settings->weights.items[i].value > 0)
            run_say(run, ACCGEN_EVENT_WARNING, "class label %s specified in weight is not found",
                    settings->weights.items[i].label_text);
    if (request->n_sources == 0 && (settings->keep || settings->starts_from_sources || settings->maps.count))
        run_say(run, ACCGEN_EVENT_WARNING, "--keep, --map and --start do nothing without sources (--from)");
    if ((transfers && !report_classes(run, request, classes)) ||
        (learns_from_rows(request) && !check_column_units(run, request)))
        return false;
    if (classes->count > 1 || (transfers && settings->keep))
        return true;
    if (transfers)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "the data has only the class %s, and transfer needs two (--keep adds those of the sources)",
                        spell_label(request, classes->labels[0]).text);
    run_say(run, ACCGEN_EVENT_WARNING, "training data in only one class. The model always predicts %s.",
            spell_label(request, classes->labels[0]).text);
    return true;
}

bool check_request(Run *run, const Request *request) {
    Arena arena = {0};
    Classes classes;
    size_t *order;
    bool ok = classes_group(run, &arena, request->data, &classes, &order) && check_classes(run, request, &classes);
    arena_free(&arena);
    return ok;
}

static void close_records(Run *run, const Request *request, const Plan *plan) {
    for (size_t s = 0; s < plan->provenance.n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        if (!outcome_is_use(record->outcome) && keep_draws_on(plan, s))
            record->outcome = SOURCE_KEPT;
        if (!request->in_fold && record->outcome >= SOURCE_NO_VECTORS && record->outcome <= SOURCE_OTHER_KERNEL)
            run_say(run, ACCGEN_EVENT_WARNING, "source %s is skipped: %s", record->name,
                    outcome_reason(record->outcome));
    }
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    bool keeps = settings->keep && request->n_sources > 0;
    if (!plan_rows(run, arena, request->data, settings, plan) || (keeps && !keep_classes(run, arena, request, plan)) ||
        !open_records(run, arena, request, plan) || (keeps && !keep_vectors(run, arena, request, plan)) ||
        !name_classes(run, arena, request, plan))
        return false;
    plan->method_param = method->has_method_param ? own_option(method, settings, 0) : 0;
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
    SearchTask task = {.frees_cost = !is_given(settings, OPTION_COST) && !method->has_no_cost,
                       .frees_gamma = !is_given(settings, OPTION_GAMMA) && kernel_has_gamma(plan->kernel.kind) &&
                                      !method->fixes_gamma,
                       .frees_method_param = plan->method_param > 0 && isnan(given_option(method, settings, 0)),
                       .progress = SEARCH_PROGRESS * request->progress};
    bool has_grid = settings->cost_grid || settings->gamma_grid;
    if (settings->gamma_grid && method->fixes_gamma)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the method %s takes its source's gamma, and no grid", method->name);
    task.frees_cost &= !settings->cost_grid;
    task.frees_gamma &= !settings->gamma_grid;
    bool searches = task.frees_cost || task.frees_gamma || (task.frees_method_param && method->has_method_param);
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
    if (!request->in_fold)
        run_say(run, ACCGEN_EVENT_NOTE, "tuned: C = %g%s%s", plan->cost, gamma, method_param);
    return run_ok(run);
}

Model *train_model(Run *run, const Request *given) {
    Settings settings = *given->settings;
    Request request = *given;
    request.settings = &settings;
    settings.tune |= settings.cost_grid || settings.gamma_grid;
    if (method_of(&request)->is_automatic) {
        balance_unless_weighted(&settings, request.data);
        settings.tune = 1;
    }
    Arena arena = {0};
    Plan plan;
    bool planned = make_plan(run, &arena, &request, &plan) && (!settings.tune || tune(run, &request, &plan));
    Model *model = planned ? fit_model(run, &plan, &settings, request.progress) : NULL;
    if (model && !request.in_fold && (!settings.tune || is_given(&settings, OPTION_GAMMA)))
        check_gamma(run, &plan, model);
    arena_free(&arena);
    if (run_ok(run))
        return model;
    model_free(model);
    return NULL;
}
