#include "transfer/choose_scaling.h"

/* Without a plan, or its records, all sources count. */
static const Term *term_if_counted(const Request *request, const Plan *plan, size_t s) {
    bool counts = !plan || !plan->provenance.sources || outcome_is_use(plan->provenance.sources[s].outcome) ||
                  plan_keeps_from(plan, s);
    return counts && request->sources[s].flaw == SOURCE_USED ? request->sources[s].model->terms : NULL;
}

static bool fit_together(Run *run, Arena *arena, const Request *request, ScalingKind kind, Plan *plan) {
    size_t n_vectors = 0;
    for (size_t s = 0; s < request->n_sources; s++)
        n_vectors += request->sources[s].model->terms->count;
    Row *rows = arena_buffer(arena, plan->count + n_vectors, sizeof *rows);
    if (!run_granted(run, arena))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < plan->count; row++)
        if (plan->source_of[row] == OWN_ROW)
            rows[count++] = plan->rows[row];
    for (size_t s = 0; s < request->n_sources; s++) {
        const Term *term = term_if_counted(request, plan, s);
        for (size_t v = 0; term && !term->holds_weights && v < term->count; v++)
            rows[count++] = term->vectors[v];
    }
    return scaling_fit(run, arena, kind, plan->schema, rows, count, &plan->scaling);
}

typedef struct {
    const Scaling *first; /* NULL if no source counts */
    bool any_has_none, all_equal, all_whole;
} Survey;

static Survey survey_scalings(const Request *request, const Plan *plan) {
    Survey survey = {NULL, false, true, true};
    for (size_t s = 0; s < request->n_sources; s++) {
        const Term *term = term_if_counted(request, plan, s);
        if (!term)
            continue;
        survey.first = survey.first ? survey.first : &term->scaling;
        survey.any_has_none |= term->scaling.kind == SCALING_NONE;
        survey.all_equal = survey.all_equal && scaling_equal(survey.first, &term->scaling);
        survey.all_whole &= !request->sources[s].lacks_features;
    }
    return survey;
}

ScalingKind scaling_without_sources(const Request *request) {
    const Settings *settings = request->settings;
    if (settings->given[OPTION_SCALE] || settings->kernel == KERNEL_PRECOMPUTED)
        return (ScalingKind)settings->scale;
    Survey survey = survey_scalings(request, NULL); /* an unused source still shows what suits such data */
    if (!survey.first || survey.any_has_none)
        return request->data->schema && request->data->file ? SCALING_STANDARD : SCALING_NONE;
    return survey.all_equal ? survey.first->kind : SCALING_STANDARD;
}

static bool follow_sources(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Survey survey = survey_scalings(request, plan);
    if (!survey.first)
        return fit_together(run, arena, request, scaling_without_sources(request), plan);
    if (survey.any_has_none)
        return true;
    if (!survey.all_equal || !survey.all_whole)
        return fit_together(run, arena, request, survey.all_equal ? survey.first->kind : SCALING_STANDARD, plan);
    plan->scaling = *survey.first;
    return true;
}

bool choose_scaling(Run *run, Arena *arena, const Request *request, Plan *plan) {
    const Settings *settings = request->settings;
    bool chosen = settings->given[OPTION_SCALE]
                      ? scaling_fit(run, arena, (ScalingKind)settings->scale, plan->schema, plan->rows, plan->count,
                                    &plan->scaling)
                      : plan->kernel.kind == KERNEL_PRECOMPUTED || follow_sources(run, arena, request, plan);
    return chosen && plan_scale(run, arena, request->data, settings, plan);
}
