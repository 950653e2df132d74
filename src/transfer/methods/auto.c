/* The sources that the data's labels support give their vectors as further training rows. Each source is a domain, and
 * the data is domain 0. A domain's function is a part that all share plus a part of its own, so the kernel is K within
 * a domain and sharing f_a f_b K across two, where f is 1 for the data and grows with a source's weight. */
#include "transfer/measure/divergence.h"
#include "transfer/measure/drift.h"
#include "transfer/methods/source_rows.h"

#include "transfer/methods/method.h"

#include <math.h>
#include <string.h>

/* The method's parameter is the odds of sharing. */
static const double USUAL_ODDS = 0.7 / 0.3;
/* A source of this weight or more has f = 1. */
static const double FULL_WEIGHT = 0.8;
static const double ONE_SIDED_MARGIN = 0.25;

/* Data that shows no drift from a trusted source, at this significance, shares nearly all with it. */
static const double DRIFT_SIGNIFICANCE = 0.02, CONTINUING_ODDS = 20;
enum { MOST_TESTED_ROWS = 500 };

typedef struct {
    const Match *matches;   /* per source */
    Evidence *evidence;     /* per source */
    const Model *continued; /* or NULL */
    size_t count;
    size_t *of_source; /* per source */
    double *weights;   /* per domain */
    double top_weight;
} Domains;

/* Sources are taken to be more like each other than like the data. */
static void couple(const Domains *domains, double sharing, double *coupling) {
    for (size_t a = 0; a < domains->count; a++) {
        for (size_t b = 0; b < domains->count; b++) {
            double common = a && b ? sqrt(sharing) : sharing;
            coupling[a * domains->count + b] = a == b ? 1
                                                      : common * fmin(1, domains->weights[a] / FULL_WEIGHT) *
                                                            fmin(1, domains->weights[b] / FULL_WEIGHT);
        }
    }
}

/* A source's two classes get equal totals of bounds. Where it has only one of them, nothing would hold its rows back
 * from pushing the boundary, so they ask for a smaller margin. */
static bool pose(Run *run, Arena *arena, const Plan *plan, Pair *pair) {
    const Domains *domains = plan->context;
    if (pair->second >= plan->n_own_classes) /* a kept class's rows are ordinary, and so are those that face them */
        return true;
    size_t *domain = arena_buffer(arena, pair->count, sizeof *domain);
    double *coupling = arena_buffer(arena, domains->count, domains->count * sizeof *coupling);
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < pair->count; i++) {
        size_t source = plan->source_of[pair_row(plan, pair, i)];
        domain[i] = source == OWN_ROW ? 0 : domains->of_source[source];
        if (source == OWN_ROW)
            continue;
        const size_t *gave = plan->provenance.sources[source].gave;
        double both = (double)(gave[pair->first] + gave[pair->second]);
        double own = (double)gave[i < pair->n_first ? pair->first : pair->second];
        pair->bound[i] *= domains->weights[domain[i]] / domains->top_weight * both / (2 * own);
        if (own == both)
            pair->linear_term[i] *= ONE_SIDED_MARGIN;
    }
    couple(domains, plan->method_param / (1 + plan->method_param), coupling);
    pair->form = (KernelForm){.n_domains = domains->count, .domain = domain, .coupling = coupling};
    return true;
}

static bool form_domains(Run *run, Arena *arena, Domains *domains, Plan *plan) {
    size_t n_sources = plan->provenance.n_sources;
    size_t *of_source = domains->of_source = arena_array(arena, n_sources, sizeof *of_source);
    double *weights = domains->weights = arena_array(arena, n_sources + 1, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    weights[domains->count++] = 1;
    for (size_t s = 0; s < n_sources; s++) {
        const SourceRecord *record = &plan->provenance.sources[s];
        if (outcome_is_use(record->outcome)) {
            of_source[s] = domains->count;
            weights[domains->count++] = record->weight;
            domains->top_weight = fmax(domains->top_weight, record->weight);
        }
    }
    if (domains->count > 1) {
        plan->pose = pose;
        plan->method_param = domains->continued ? CONTINUING_ODDS : USUAL_ODDS;
    }
    return true;
}

static void report(Run *run, const Plan *plan, const Evidence *evidence) {
    size_t used = 0, carried = 0;
    for (size_t s = 0; s < plan->provenance.n_sources; s++) {
        const SourceRecord *record = &plan->provenance.sources[s];
        size_t gave = 0;
        for (size_t c = 0; c < plan->n_own_classes; c++)
            gave += record->gave[c];
        if (evidence[s].scale != 1)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "source %s is on another scale: its features are %.3g times the data's%s; scale the data as its "
                    "rows were scaled",
                    record->name, evidence[s].scale, gave ? "" : ", so it is skipped");
        if (gave)
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, weight %.2f, %zu vectors of %zu classes",
                    record->name, record->evidence, record->weight, gave, evidence[s].n_fitting);
        else if (!isnan(record->evidence))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, skipped: %s", record->name, record->evidence,
                    outcome_reason(record->outcome));
        used += gave > 0;
        carried += gave;
    }
    run_say(run, ACCGEN_EVENT_NOTE, "%zu of %zu sources passed, and gave %zu vectors", used, plan->provenance.n_sources,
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
static bool find_continued(Run *run, Arena *arena, const Request *request, Plan *plan, Domains *domains) {
    size_t s = sole_trusted_source(request, plan, domains->evidence);
    if (s == SIZE_MAX || request->sources[s].model->n_terms > 1)
        return true;
    Dataset sample;
    Drift drift;
    if (!dataset_sample(run, arena, request->data, MOST_TESTED_ROWS, request->settings->seed, &sample) ||
        !drift_measure(run, arena, request->sources[s].model, sample.rows, sample.count, DRIFT_SIGNIFICANCE, &drift))
        return false;
    if (drift.has_drifted)
        return true;
    domains->continued = request->sources[s].model;
    plan->provenance.sources[s].weight = fmax(plan->provenance.sources[s].weight, FULL_WEIGHT);
    domains->evidence[s].is_continued = true;
    return true;
}

/* Its vectors give its function again only under its gamma and C. If auto chose those, on more rows than are here, they
 * stand: along a chain, many small searches would add up to a random walk. */
static void follow_settings(const Model *model, size_t n_rows, Plan *plan) {
    const Term *term = model->terms;
    if (term->kernel.kind != plan->kernel.kind || !scaling_equal(&term->scaling, &plan->scaling))
        return;
    plan->usual_gamma = term->kernel.gamma;
    plan->usual_cost = model_cost(model);
    plan->skips_search =
        model->provenance.method && strcmp(model->provenance.method, "auto") == 0 && term->count > n_rows;
}

static bool select_vectors(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Classes own = plan->classes;
    own.count = plan->n_own_classes;
    Domains *domains = arena_array(arena, 1, sizeof *domains);
    plan->context = domains;
    plan->expects_few_rows = true;
    if (request->settings->balanced && plan->n_own_classes == plan->classes.count)
        plan_weigh_by_small_classes(plan);
    return run_granted(run, arena) && (domains->matches = match_sources(run, arena, request, &own)) &&
           (domains->evidence = evidence_weigh(run, arena, request, plan, domains->matches)) &&
           find_continued(run, arena, request, plan, domains) &&
           carry_vectors(run, arena, request, domains->matches, domains->evidence, plan) &&
           form_domains(run, arena, domains, plan);
}

static bool report_domains(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Domains *domains = plan->context;
    if (domains->continued)
        follow_settings(domains->continued, request->data->count, plan);
    if (request->in_fold)
        return true;
    report(run, plan, domains->evidence);
    return divergences_measure(run, arena, plan, domains->matches, &(Divergences){0});
}

const Method METHOD_AUTO = {.name = "auto", .select = select_vectors, .plan = report_domains, .is_automatic = true};
