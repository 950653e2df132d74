/* Fits one SVM to rows whose classes are guessed, and to the sources' vectors. Guesses are no evidence: they neither
 * weigh the sources nor tune the settings. */
#include "data/moments.h"
#include "transfer/carry/domains.h"
#include "transfer/carry/source_rows.h"
#include "transfer/methods/method.h"

#include <math.h>

/* Gamma is in units of 1 / the data's total variance. */
static const double USUAL_GAMMA = 0.5, USUAL_COST = 3;

static bool take_all_sources(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Classes own = plan->classes;
    own.count = plan->n_own_classes;
    const Match *matches = match_sources(run, arena, request, &own);
    Evidence *evidence = arena_array(arena, request->n_sources, sizeof *evidence);
    bool *all_fit = arena_buffer(arena, own.count, sizeof *all_fit);
    Domains *domains = arena_array(arena, 1, sizeof *domains);
    if (!matches || !run_granted(run, arena))
        return false;
    for (size_t c = 0; c < own.count; c++)
        all_fit[c] = true;
    for (size_t s = 0; s < request->n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        record->outcome = match_outcome(&matches[s]);
        if (record->outcome == SOURCE_USED)
            record->weight = 1;
        evidence[s] = (Evidence){.fits = all_fit, .n_fitting = matches[s].shared};
    }
    if (!carry_vectors(run, arena, request, matches, evidence, plan) ||
        !domains_form(run, arena, domains, CLOSE_ODDS, plan))
        return false;
    /* A source that gave no rows has still had its say in the guesses. */
    for (size_t s = 0; s < request->n_sources; s++)
        if (request->sources[s].flaw == SOURCE_USED)
            plan->provenance.sources[s].outcome = request->sources[s].trusted ? SOURCE_TRUSTED : SOURCE_UNCONFIRMED;
    return true;
}

static bool take_usual_settings(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Row *own = arena_buffer(arena, plan->count, sizeof *own);
    size_t count = plan_own_rows(plan, plan->scaled, own);
    double gamma = own ? USUAL_GAMMA / total_variance(arena, own, count) : 0;
    if (!request->settings->given[OPTION_GAMMA] && isnormal(gamma))
        plan->kernel.gamma = three_digits(gamma);
    if (!request->settings->given[OPTION_COST])
        plan->cost = USUAL_COST;
    return run_granted(run, arena);
}

const Method METHOD_CARRIED_GUESSES = {
    .name = "adapt", .select = take_all_sources, .plan = take_usual_settings, .takes_any_rows = true, .blends = true};
