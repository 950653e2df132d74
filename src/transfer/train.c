#include "transfer/train.h"

#include "model/fit.h"
#include "transfer/head_start.h"
#include "transfer/keep.h"
#include "transfer/labels.h"
#include "transfer/units.h"

#include <math.h>

/* Of the progress, where there is a search. */
static const double SEARCH_SHARE = 0.85;

static bool plan_alone(Run *run, Arena *arena, const Request *request, Plan *plan) {
    if (!request->settings->keep)
        plan->provenance.n_sources = 0;
    for (size_t s = 0; s < plan->provenance.n_sources; s++)
        plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    return units_choose(run, arena, request, NULL, plan);
}

const Method METHOD_NONE = {"none", plan_alone, false};

const Method *method_at(size_t index) {
    static const Method *const METHODS[] = {&METHOD_NONE, &METHOD_ACCGEN, &METHOD_AUTO};
    return index < sizeof METHODS / sizeof(const Method *) ? METHODS[index] : NULL;
}

static const Method *method_of(const Request *request) {
    if (is_given(request->settings, OPTION_METHOD))
        return method_at((size_t)request->settings->method);
    return request->n_sources ? &METHOD_AUTO : &METHOD_NONE;
}

void balance_unless_weighted(Settings *settings, const Dataset *data) {
    if (!is_given(settings, OPTION_CLASS_WEIGHT))
        settings->balanced = settings->weights.count == 0 && !data->weights;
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

static bool check_classes(Run *run, const Request *request, const Classes *classes) {
    const Settings *settings = request->settings;
    bool transfers = request->n_sources > 0 && (method_of(request) != &METHOD_NONE || settings->keep);
    if (transfers && settings->kernel == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "transfer needs the rows' features, which a precomputed kernel lacks");
    for (size_t i = 0; i < settings->weights.count; i++)
        if (class_with_label(classes->labels, classes->count, settings->weights.items[i].label) == NO_CLASS &&
            !settings->keep)
            run_say(run, ACCGEN_EVENT_WARNING, "class label %s specified in weight is not found",
                    settings->weights.items[i].label_text);
    if (request->n_sources == 0 && (settings->keep || settings->starts_from_sources || settings->maps.count))
        run_say(run, ACCGEN_EVENT_WARNING, "--keep, --map and --start do nothing without sources (--from)");
    if (transfers && !report_classes(run, request, classes))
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
        if (!request->in_fold && record->outcome >= SOURCE_NO_VECTORS && record->outcome <= SOURCE_FEW_CLASSES)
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
        !name_classes(run, arena, request, plan) || !method->plan(run, arena, request, plan))
        return false;
    plan->provenance.method = method->name;
    close_records(run, request, plan);
    return !settings->starts_from_sources || plan->kernel.kind == KERNEL_PRECOMPUTED ||
           head_start_find(run, arena, request, plan);
}

/* Takes its part of request->share. */
static bool tune(Run *run, Request *request, Plan *plan) {
    const Settings *settings = request->settings;
    SearchTask task = {.frees_cost = !is_given(settings, OPTION_COST),
                       .frees_gamma = !is_given(settings, OPTION_GAMMA) && kernel_has_gamma(plan->kernel.kind),
                       .frees_sharing = plan->sharing > 0,
                       .share = SEARCH_SHARE * request->share};
    if (!task.frees_cost && !task.frees_gamma && !task.frees_sharing)
        return true;
    keep_limit_search(request, plan, &task);
    request->share -= task.share;
    if (!search_settings(run, &task, settings, plan))
        return false;
    if (!request->in_fold && kernel_has_gamma(plan->kernel.kind))
        run_say(run, ACCGEN_EVENT_NOTE, "tuned: C = %g, gamma = %g", plan->provenance.cost, plan->kernel.gamma);
    else if (!request->in_fold)
        run_say(run, ACCGEN_EVENT_NOTE, "tuned: C = %g", plan->provenance.cost);
    return run_ok(run);
}

Model *train_model(Run *run, const Request *given) {
    Settings settings = *given->settings;
    Request request = *given;
    request.settings = &settings;
    if (method_of(&request)->is_automatic) {
        balance_unless_weighted(&settings, request.data);
        settings.tune = 1;
    }
    Arena arena = {0};
    Plan plan;
    bool planned = make_plan(run, &arena, &request, &plan) && (!settings.tune || tune(run, &request, &plan));
    Model *model = planned ? fit_model(run, &plan, &settings, request.share) : NULL;
    if (model && !request.in_fold && (!settings.tune || is_given(&settings, OPTION_GAMMA)))
        check_gamma(run, &plan, model);
    arena_free(&arena);
    if (run_ok(run))
        return model;
    model_free(model);
    return NULL;
}
