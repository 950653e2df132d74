/* The plain SVM. Sources may still give it a scaling, a start, and classes to keep. */
#include "transfer/sources/choose_scaling.h"

static bool plan_alone(Run *run, Arena *arena, const Request *request, Plan *plan) {
    if (!request->settings->keep)
        plan->provenance.n_sources = 0;
    for (size_t s = 0; s < plan->provenance.n_sources; s++)
        plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    return choose_scaling(run, arena, request, NULL, plan);
}

const Method METHOD_NONE = {.name = "none", .plan = plan_alone};
