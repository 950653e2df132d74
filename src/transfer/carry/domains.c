#include "transfer/carry/domains.h"

#include <math.h>

static const double ONE_SIDED_MARGIN = 0.25;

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

bool domains_form(Run *run, Arena *arena, Domains *domains, double odds, Plan *plan) {
    size_t n_sources = plan->provenance.n_sources;
    size_t *of_source = domains->of_source = arena_array(arena, n_sources, sizeof *of_source);
    double *weights = domains->weights = arena_array(arena, n_sources + 1, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    weights[domains->count++] = 1;
    for (size_t s = 0; s < n_sources; s++) {
        const SourceRecord *record = &plan->provenance.sources[s];
        size_t gave = 0;
        for (size_t c = 0; c < plan->classes.count; c++)
            gave += record->gave[c];
        if (outcome_is_use(record->outcome) && gave > 0) {
            of_source[s] = domains->count;
            weights[domains->count++] = record->weight;
            domains->top_weight = fmax(domains->top_weight, record->weight);
        }
    }
    plan->context = domains;
    if (domains->count > 1) {
        plan->pose = pose;
        plan->method_param = odds;
    }
    return true;
}
