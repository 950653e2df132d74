/* The plain SVM. Sources may still give it a scaling, a start, and classes to keep. */
#include "transfer/methods/method.h"

static bool plan_alone(Run *run, Arena *arena, const Request *request, Plan *plan) {
    (void)run, (void)arena;
    if (!request->settings->keep)
        plan->provenance.n_sources = 0;
    for (size_t s = 0; s < plan->provenance.n_sources; s++)
        plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    return true;
}

const Method METHOD_NONE = {.name = "none", .plan = plan_alone, .takes_any_rows = true};
