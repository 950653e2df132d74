/* The sources that the data's labels support give their vectors as further training rows, each in its own domain. */
#include "transfer/carry/domains.h"
#include "transfer/carry/source_rows.h"
#include "transfer/measure/divergence.h"
#include "transfer/mix/merge_terms.h"
#include "transfer/mix/prior.h"

#include "transfer/methods/method.h"

#include <math.h>

/* The method's parameter is the odds of sharing. */
static const double USUAL_ODDS = 0.7 / 0.3;

/* Data that shows no drift from a trusted source, at this significance, shares nearly all with it. */
static const double DRIFT_SIGNIFICANCE = 0.02;
enum { MOST_TESTED_ROWS = 500 };

/* Of the sources without rows. Where no source has rows, this is the method's parameter. */
static const double USUAL_STRENGTH = 0.4;

typedef struct {
    Domains domains;         /* first, as it is the plan's context */
    const Match *matches;    /* per source */
    Evidence *evidence;      /* per source */
    const Source *continued; /* or NULL */
    Prior prior;
} Choice;

static void report(Run *run, const Request *request, const Plan *plan) {
    size_t used = 0, carried = 0;
    for (const SourceRecord *record = plan->provenance.sources; record < plan->provenance.sources + request->n_sources;
         record++) {
        size_t gave = 0, classes = 0;
        for (size_t c = 0; c < plan->n_own_classes; c++) {
            gave += record->gave[c];
            classes += record->gave[c] > 0;
        }
        if (gave)
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, weight %.2f, %zu vectors of %zu classes",
                    record->name, record->evidence, record->weight, gave, classes);
        else if (outcome_is_use(record->outcome) && !isnan(record->evidence))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, weight %.2f, by its decision values",
                    record->name, record->evidence, record->weight);
        else if (!isnan(record->evidence))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, skipped: %s", record->name, record->evidence,
                    outcome_reason(record->outcome));
        used += gave > 0 || record->outcome == SOURCE_USED || record->outcome == SOURCE_TRUSTED;
        carried += gave;
    }
    run_say(run, ACCGEN_EVENT_NOTE, "%zu of %zu sources passed, and gave %zu vectors", used, request->n_sources,
            carried);
}

/* The only source that passed, if the user vouches for it; or else SIZE_MAX. */
static size_t sole_trusted_source(const Request *request, const Plan *plan, const Evidence *evidence) {
    size_t found = SIZE_MAX, count = 0;
    for (size_t s = 0; s < request->n_sources; s++) {
        found = outcome_is_use(plan->provenance.sources[s].outcome) ? s : found;
        count += outcome_is_use(plan->provenance.sources[s].outcome);
    }
    return count == 1 && evidence[found].is_trusted ? found : SIZE_MAX;
}

/* With more rows of a source's own domain, the safest course is to go on training that model. */
static bool find_continued(Run *run, Arena *arena, const Request *request, Plan *plan, Choice *choice) {
    size_t s = sole_trusted_source(request, plan, choice->evidence);
    if (s == SIZE_MAX || !request->sources[s].suggested.is_whole || !source_has_rows(&request->sources[s]))
        return true;
    Dataset sample;
    Drift drift;
    if (!dataset_sample(run, arena, request->data, MOST_TESTED_ROWS, request->settings->seed, &sample) ||
        !source_drift(run, arena, &request->sources[s], &sample, DRIFT_SIGNIFICANCE, &drift))
        return false;
    if (drift.has_drifted)
        return true;
    choice->continued = &request->sources[s];
    plan->provenance.sources[s].weight = fmax(plan->provenance.sources[s].weight, FULL_WEIGHT);
    choice->evidence[s].is_continued = true;
    return true;
}

/* Its vectors give its function again only under its gamma and C. If auto chose those, on more rows than are here, they
 * stand: along a chain, many small searches would add up to a random walk. */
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

static bool select_vectors(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Classes own = plan->classes;
    own.count = plan->n_own_classes;
    Choice *choice = arena_array(arena, 1, sizeof *choice);
    plan->expects_few_rows = true;
    if (request->settings->balanced && plan->n_own_classes == plan->classes.count)
        plan_weigh_by_small_classes(plan);
    return run_granted(run, arena) && (choice->matches = match_sources(run, arena, request, &own)) &&
           (choice->evidence = evidence_weigh(run, arena, request, plan, choice->matches)) &&
           find_continued(run, arena, request, plan, choice) &&
           carry_vectors(run, arena, request, choice->matches, choice->evidence, plan) &&
           domains_form(run, arena, &choice->domains, choice->continued ? CLOSE_ODDS : usual_odds(plan), plan);
}

static bool solve_from_prior(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem,
                             Solution *solution) {
    const Choice *choice = plan->context;
    double strength = choice->domains.count > 1 ? USUAL_STRENGTH : plan->method_param;
    const double *parts =
        choice->prior.parts + pair_index(plan->classes.count, pair->first, pair->second) * plan->n_mixed;
    for (size_t s = 0; s < plan->n_mixed; s++)
        pair->mix[s] = strength * parts[s];
    return solve_from_values(run, arena, plan, pair, choice->prior.values, strength, problem, solution);
}

static bool mix_in_prior(Run *run, const Plan *plan, const double *mixes, Model *model) {
    const Choice *choice = plan->context;
    bool ok = merge_sources(run, choice->prior.models, (SourceWeights){mixes, plan->n_mixed}, model);
    for (size_t s = 0; s < plan->n_mixed; s++)
        model->provenance.sources[s].weight = plan->provenance.sources[s].weight;
    return ok;
}

static bool evaluate_prior_again(Run *run, Arena *arena, Plan *plan) {
    Choice *choice = arena_copy(arena, plan->context, 1, sizeof *choice);
    plan->context = choice;
    return run_granted(run, arena) && prior_evaluate(run, arena, plan, &choice->prior);
}

static bool take_prior(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Choice *choice = (Choice *)plan->context;
    if (!prior_form(run, arena, request, choice->evidence, plan, &choice->prior) || !choice->prior.values)
        return run_ok(run);
    plan->solve = solve_from_prior;
    plan->finish = mix_in_prior;
    plan->rows_changed = evaluate_prior_again;
    plan->n_mixed = request->n_sources;
    if (choice->domains.count == 1)
        plan->method_param = USUAL_STRENGTH;
    return true;
}

static bool complete_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Choice *choice = plan->context;
    return take_prior(run, arena, request, plan) &&
           (request->in_fold || divergences_measure(run, arena, plan, choice->matches, &(Divergences){0}));
}

const Method METHOD_AUTO = {.name = "auto",
                            .select = select_vectors,
                            .plan = complete_plan,
                            .report = report,
                            .suit_search = follow_continued,
                            .takes_any_rows = true,
                            .is_automatic = true};
