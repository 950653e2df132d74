#include "train/planning.h"

#include "transfer/carry/source_rows.h"
#include "transfer/choose_scaling.h"
#include "transfer/labels.h"

#include <math.h>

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

/* The data's rows, those of kept classes, and those that the method takes from the sources. */
static bool select_rows(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Method *method = method_of(request);
    bool keeps = request->settings->keep && request->n_sources > 0 && !method_judges_classes(method) && !method->learn;
    return plan_rows(run, arena, request->data, request->settings, plan) && open_records(run, arena, request, plan) &&
           (!keeps || keep_classes(run, arena, request, true, plan)) &&
           (!method->select || method->select(run, arena, request, plan)) &&
           (request->data->has_no_classes || name_classes(run, arena, request, plan));
}

/* Sources whose features the method never reads have no say in it. */
static bool scale(Run *run, Arena *arena, Request request, Plan *plan) {
    if (method_of(&request)->ignores_columns || (method_of(&request) == &METHOD_SVMPLUS && request.data->privileged))
        request.n_sources = 0;
    return choose_scaling(run, arena, &request, method_of(&request)->fixes_gamma, plan);
}

bool plan_request(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Method *method = method_of(request);
    if (!select_rows(run, arena, request, plan) || (!method->learn && !scale(run, arena, *request, plan)))
        return false;
    if (method->has_method_param)
        plan->method_param = method_option(method, request->settings, 0);
    if (method->plan && !method->plan(run, arena, request, plan))
        return false;
    plan->provenance.method = method->name;
    for (size_t s = 0; s < plan->provenance.n_sources; s++)
        if (!outcome_is_use(plan->provenance.sources[s].outcome) && request->settings->keep && plan_keeps_from(plan, s))
            plan->provenance.sources[s].outcome = SOURCE_KEPT;
    return true;
}
