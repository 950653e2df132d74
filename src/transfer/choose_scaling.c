#include "transfer/choose_scaling.h"

/* Without records, all sources count. */
static bool source_counts(const Request *request, const Plan *plan, size_t s) {
    return request->sources[s].flaw == SOURCE_USED &&
           (!plan->provenance.sources || outcome_is_use(plan->provenance.sources[s].outcome) ||
            plan_keeps_from(plan, s));
}

static bool fit_together(Run *run, Arena *arena, const Request *request, ScalingKind kind, Plan *plan) {
    size_t most = plan->count;
    for (size_t s = 0; s < request->n_sources; s++)
        most += request->sources[s].points.count;
    Row *rows = arena_buffer(arena, most, sizeof *rows);
    const Ranked *order = sources_by_content(arena, request->sources, request->n_sources);
    if (!run_granted(run, arena))
        return false;
    size_t count = plan_own_rows(plan, plan->rows, rows);
    for (const Ranked *next = order; next < order + request->n_sources; next++)
        for (size_t s = next->index, v = 0; source_counts(request, plan, s) && v < request->sources[s].points.count;
             v++)
            rows[count++] = request->sources[s].points.rows[v];
    return scaling_fit(run, arena, kind, plan->schema, rows, count, &plan->scaling);
}

typedef struct {
    const Scaling *first; /* NULL if no source suggests one */
    bool any_has_none, all_equal;
} Survey;

static Survey survey_scalings(const Request *request, const Plan *plan, bool must_match) {
    Survey survey = {NULL, false, true};
    for (size_t s = 0; s < request->n_sources; s++) {
        const Suggestion *suggested = &request->sources[s].suggested;
        if (!source_counts(request, plan, s) || !(suggested->shows_scaling || must_match))
            continue;
        survey.first = survey.first ? survey.first : suggested->scaling;
        survey.any_has_none |= suggested->scaling->kind == SCALING_NONE;
        survey.all_equal = survey.all_equal && scaling_equal(survey.first, suggested->scaling);
    }
    return survey;
}

ScalingKind scaling_without_sources(const Request *request) {
    const Settings *settings = request->settings;
    if (settings->given[OPTION_SCALE] || settings->kernel == KERNEL_PRECOMPUTED)
        return (ScalingKind)settings->scale;
    return dataset_is_table(request->data) ? SCALING_STANDARD : SCALING_NONE;
}

static bool follow_sources(Run *run, Arena *arena, const Request *request, bool must_match, Plan *plan) {
    Survey survey = survey_scalings(request, plan, must_match);
    if (!survey.first)
        return fit_together(run, arena, request, scaling_without_sources(request), plan);
    if (survey.any_has_none)
        return true;
    if (!fit_together(run, arena, request, survey.all_equal ? survey.first->kind : SCALING_STANDARD, plan))
        return false;
    /* The sources' own would drop a feature that was constant or absent there. */
    bool drops_features = false;
    for (size_t slot = 0; slot < plan->scaling.features.count; slot++)
        drops_features |= features_slot(&survey.first->features, plan->scaling.features.indices[slot]) < 0;
    if (survey.all_equal && (must_match || !drops_features))
        plan->scaling = *survey.first;
    return true;
}

bool choose_scaling(Run *run, Arena *arena, const Request *request, bool must_match, Plan *plan) {
    const Settings *settings = request->settings;
    bool chosen = settings->given[OPTION_SCALE] ? scaling_fit(run, arena, (ScalingKind)settings->scale, plan->schema,
                                                              plan->rows, plan->count, &plan->scaling)
                                                : plan->kernel.kind == KERNEL_PRECOMPUTED ||
                                                      follow_sources(run, arena, request, must_match, plan);
    return chosen && scaling_drop_scores(run, arena, plan->schema, &plan->scaling) &&
           plan_scale(run, arena, request->data, settings, plan);
}
