#include "transfer/mix/prior.h"

#include "transfer/match.h"

#include <math.h>

static Pair pair_of(const Plan *plan, size_t first, size_t second) {
    size_t n_first = class_size(&plan->classes, first);
    return (Pair){first, second, n_first, n_first + class_size(&plan->classes, second)};
}

/* Over the data's own rows, with both classes counting alike. */
static double spread_on_pair(const Plan *plan, const Pair *pair, const double *values) {
    double mean = 0, square = 0,
           sizes[] = {(double)plan_own_size(plan, pair->first), (double)plan_own_size(plan, pair->second)};
    for (size_t i = 0; i < pair->count; i++) {
        double value = values[pair_entry(plan, pair, i)];
        double share = plan->source_of[pair_row(plan, pair, i)] == OWN_ROW ? 0.5 / sizes[i >= pair->n_first] : 0;
        mean += share * value;
        square += share * value * value;
    }
    return sqrt(fmax(0, square - mean * mean));
}

static void weigh_source(const Plan *plan, size_t s, const bool *fits, const double *values, Prior *prior,
                         double *totals) {
    double weight = plan->provenance.sources[s].weight;
    for (size_t a = 0; a < plan->n_own_classes; a++) {
        for (size_t b = a + 1; fits[a] && b < plan->n_own_classes; b++) {
            Pair pair = pair_of(plan, a, b);
            double spread = fits[b] ? spread_on_pair(plan, &pair, values) : 0;
            size_t number = pair_index(plan->classes.count, a, b);
            prior->parts[number * prior->n_sources + s] = isnormal(spread) ? weight / spread : 0;
            totals[number] += isnormal(spread) ? weight : 0;
        }
    }
}

bool prior_form(Run *run, Arena *arena, const Request *request, const Evidence *evidence, const Plan *plan,
                Prior *prior) {
    bool any = false;
    for (size_t s = 0; s < request->n_sources; s++)
        any |= !source_has_rows(&request->sources[s]) && outcome_is_use(plan->provenance.sources[s].outcome);
    if (!any)
        return true;
    size_t n_classes = plan->classes.count, pairs = pair_count(n_classes);
    *prior = (Prior){request->n_sources, arena_array(arena, request->n_sources, sizeof(Model)),
                     arena_array(arena, pairs, request->n_sources * sizeof(double))};
    const Match *matches = match_sources(run, arena, request, &plan->classes);
    double *values = arena_buffer(arena, plan->count, row_width(n_classes) * sizeof *values);
    double *totals = arena_array(arena, pairs, sizeof *totals);
    for (size_t s = 0; matches && run_granted(run, arena) && s < request->n_sources; s++)
        if (!source_has_rows(&request->sources[s]) && outcome_is_use(plan->provenance.sources[s].outcome) &&
            source_project(arena, &request->sources[s], matches[s].target_of, n_classes, &prior->models[s]) &&
            model_values_by_class(run, &prior->models[s], &plan->classes, plan->rows, values))
            weigh_source(plan, s, evidence[s].fits, values, prior, totals);
    if (!run_granted(run, arena) || !run_ok(run))
        return false;
    /* Weak evidence gives a weak start. */
    for (size_t i = 0; i < pairs * request->n_sources; i++)
        prior->parts[i] /= fmax(1, totals[i / request->n_sources]);
    return prior_evaluate(run, arena, plan, prior);
}

bool prior_evaluate(Run *run, Arena *arena, const Plan *plan, Prior *prior) {
    size_t n_classes = plan->classes.count;
    double *values = arena_buffer(arena, plan->count, row_width(n_classes) * sizeof *values);
    prior->values = arena_array(arena, plan->count, row_width(n_classes) * sizeof(double));
    for (size_t s = 0; run_granted(run, arena) && s < prior->n_sources; s++) {
        if (prior->models[s].n_terms == 0 ||
            !model_values_by_class(run, &prior->models[s], &plan->classes, plan->rows, values))
            continue;
        for (size_t a = 0, number = 0; a < n_classes; a++) {
            for (size_t b = a + 1; b < n_classes; b++, number++) {
                Pair pair = pair_of(plan, a, b);
                for (size_t i = 0; i < pair.count; i++)
                    prior->values[pair_entry(plan, &pair, i)] +=
                        prior->parts[number * prior->n_sources + s] * values[pair_entry(plan, &pair, i)];
            }
        }
    }
    return run_ok(run);
}

bool solve_from_values(Run *run, Arena *arena, const Plan *plan, const Pair *pair, const double *values, double factor,
                       Problem problem, Solution *solution) {
    double *linear_term = arena_buffer(arena, pair->count, sizeof *linear_term);
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < pair->count; i++)
        linear_term[i] = pair->linear_term[i] - factor * values[pair_entry(plan, pair, i)];
    problem.linear_term = linear_term;
    if (!solve(run, &problem, solution))
        return false;
    for (size_t i = 0; i < pair->count; i++)
        solution->decisions[i] += pair->linear_term[i] - linear_term[i];
    return true;
}
