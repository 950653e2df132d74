#include "transfer/train.h"

#include "model/fit.h"
#include "transfer/match.h"
#include "transfer/units.h"

#include <math.h>

static bool plan_alone(Run *run, Arena *arena, const Request *request, Plan *plan) {
    plan->provenance.n_sources = 0;
    return units_choose(run, arena, request, NULL, plan);
}

const Method METHOD_NONE = {"none", plan_alone};

const Method *method_at(size_t index) {
    static const Method *const METHODS[] = {&METHOD_NONE, &METHOD_ACCGEN};
    return index < sizeof METHODS / sizeof(const Method *) ? METHODS[index] : NULL;
}

static const Method *method_of(const Request *request) {
    if (is_given(request->settings, OPTION_METHOD))
        return method_at((size_t)request->settings->method);
    return request->n_sources ? &METHOD_ACCGEN : &METHOD_NONE;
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
    bool transfers = method_of(request) != &METHOD_NONE && request->n_sources > 0;
    if (transfers && settings->kernel == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "transfer needs the rows' features, which a precomputed kernel lacks");
    for (size_t i = 0; i < settings->n_weights; i++)
        if (class_with_label(classes->labels, classes->count, settings->weights[i].label) == NO_CLASS)
            run_say(run, ACCGEN_EVENT_WARNING, "class label %d specified in weight is not found",
                    settings->weights[i].label);
    if (transfers && !report_classes(run, request, classes))
        return false;
    if (classes->count > 1)
        return true;
    if (transfers)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the data has only the class %d, and transfer needs two",
                        classes->labels[0]);
    run_say(run, ACCGEN_EVENT_WARNING, "training data in only one class. The model always predicts %d.",
            classes->labels[0]);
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

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Method *method = method_of(request);
    if (!plan_rows(run, arena, request->data, request->settings, plan) || !open_records(run, arena, request, plan))
        return false;
    plan->provenance.method = method->name;
    return method->plan(run, arena, request, plan);
}

Model *train_model(Run *run, const Request *request) {
    Arena arena = {0};
    Plan plan;
    Model *model =
        make_plan(run, &arena, request, &plan) ? fit_model(run, &plan, request->settings, request->share) : NULL;
    arena_free(&arena);
    return model;
}
