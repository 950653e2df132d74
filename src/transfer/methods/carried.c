/* carried: an SVM to which the sources that the labels support give their points as further rows. */
#include "transfer/carry/domains.h"
#include "transfer/carry/source_rows.h"
#include "transfer/guide/support.h"
#include "transfer/measure/divergence.h"
#include "transfer/methods/registry.h"

#include <math.h>

/* Of sharing between domains. */
static const double USUAL_ODDS = 0.7 / 0.3;

typedef struct {
    Domains domains;         /* first, as it is the plan's context */
    const Source *continued; /* or NULL */
} Choice;

/* With more rows of a trusted source's own domain, the safest course is to go on training that model. */
static void find_continued(Run *run, const Request *request, Plan *plan, Evidence *evidence, Choice *choice) {
    size_t s = 0, count = 0;
    for (size_t other = 0; other < request->n_sources; other++) {
        s = outcome_is_use(plan->provenance.sources[other].outcome) ? other : s;
        count += outcome_is_use(plan->provenance.sources[other].outcome);
    }
    if (count == 1 && evidence[s].is_trusted && source_has_rows(&request->sources[s]) &&
        shows_no_drift(run, request, &request->sources[s])) {
        choice->continued = &request->sources[s];
        evidence[s].is_continued = true;
        plan->provenance.sources[s].weight = fmax(plan->provenance.sources[s].weight, FULL_WEIGHT);
    }
}

/* Its vectors give its function again only under its gamma and C. If a search chose those, on more rows than are here,
 * they stand: along a chain, many small searches would add up to a random walk. */
static void follow_continued(const Request *request, const Plan *plan, SearchTask *task) {
    const Source *source = ((const Choice *)plan->context)->continued;
    if (!source || !source_shares_space(source, plan->kernel.kind, &plan->scaling))
        return;
    task->usual_gamma = source->suggested.kernel.gamma;
    task->usual_cost = source->suggested.cost;
    task->takes_usual = source->suggested.was_tuned && source->points.count > request->data->count;
}

/* With more rows, less is to be gained from another domain, and as much to be lost. */
static double usual_odds(const Plan *plan) {
    enum { FEW_ROWS = 10, MANY_ROWS = 30 };
    size_t fewest = MANY_ROWS;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        fewest = smaller_size(fewest, plan_own_size(plan, c));
    return USUAL_ODDS * pow(FEW_ROWS / (double)larger_size(fewest, FEW_ROWS), 2);
}

static bool select_rows(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Choice *choice = arena_array(arena, 1, sizeof *choice);
    const Match *matches = match_sources(run, arena, request, &plan->classes);
    Evidence *evidence = matches ? evidence_weigh(run, arena, request, plan, matches) : NULL;
    if (!evidence)
        return false;
    for (size_t s = 0; s < request->n_sources; s++)
        if (outcome_is_use(plan->provenance.sources[s].outcome) && !source_has_rows(&request->sources[s]))
            plan->provenance.sources[s].outcome = SOURCE_NO_ROWS;
    find_continued(run, request, plan, evidence, choice);
    return keep_classes_of_used(run, arena, request, true, plan) &&
           carry_vectors(run, arena, request, matches, evidence, plan) &&
           domains_form(run, arena, &choice->domains, choice->continued ? CLOSE_ODDS : usual_odds(plan), plan);
}

static bool measure_divergences(Run *run, Arena *arena, const Request *request, Plan *plan) {
    return request->in_fold ||
           divergences_measure(run, arena, plan, match_sources(run, arena, request, &plan->classes), &(Divergences){0});
}

const Method METHOD_CARRIED = {
    .name = "carried",
    .select = select_rows,
    .plan = measure_divergences,
    .report = report_weights,
    .suit_search = follow_continued,
    .takes_any_rows = true,
    .blends = true,
    .is_automatic = true,
};
