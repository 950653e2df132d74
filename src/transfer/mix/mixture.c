#include "transfer/mix/mixture.h"

#include "io/words.h"

#include "transfer/mix/merge_terms.h"

#include "tune/cv_score.h"

#include <math.h>
#include <string.h>

static const double MOST_VALUES = 1 << 29;

static bool read_weights(Run *run, Arena *arena, Mixture *mixture) {
    const char *text = mixture->settings->source_weights;
    double *weights = arena_buffer(arena, mixture->count, sizeof *weights);
    if (!run_granted(run, arena) || !text)
        return run_ok(run);
    bool ok = read_listed(text, weights, mixture->count);
    for (size_t s = 0; ok && s < mixture->count; s++)
        ok = weights[s] >= 0;
    mixture->weights = weights;
    return ok || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "source_weights must be %zu numbers from 0, with commas between",
                          mixture->count);
}

typedef struct {
    Run *run;
    const Plan *plan;
} Evaluation;

static void evaluate(void *context, size_t s) {
    const Evaluation *evaluation = context;
    const Mixture *mixture = evaluation->plan->context;
    if (mixture->values[s] && run_continues(evaluation->run))
        model_values_by_class(evaluation->run, &mixture->models[s], &evaluation->plan->classes, evaluation->plan->rows,
                              mixture->values[s]);
}

static size_t count_shared_classes(const Match *match, size_t n_classes) {
    size_t shared = 0;
    for (size_t c = 0; c < n_classes; c++)
        shared += match_joined(match, c) > 0;
    return shared;
}

bool mixture_finish(Run *run, const Plan *plan, const double *mixes, Model *model) {
    const Mixture *mixture = plan->context;
    return merge_sources(run, mixture->models, (SourceWeights){mixes, plan->n_mixed}, model);
}

Mixture *mixture_plan(Run *run, Arena *arena, const Request *request, bool evaluates, Plan *plan) {
    size_t entries = plan->count * row_width(plan->classes.count);
    if (evaluates && (double)entries * (double)request->n_sources > MOST_VALUES) {
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "the method keeps every source's values on every row, and those would take over 4 GB");
        return NULL;
    }
    size_t n_sources = request->n_sources;
    Mixture parts = {request->settings,
                     n_sources,
                     match_sources(run, arena, request, &plan->classes),
                     arena_array(arena, n_sources, sizeof(Model)),
                     arena_array(arena, n_sources, sizeof(double *)),
                     .chosen = SIZE_MAX};
    for (size_t s = 0; s < n_sources && !arena->failed; s++) {
        Outcome *outcome = &plan->provenance.sources[s].outcome;
        *outcome = evaluates || request->sources[s].flaw != SOURCE_NO_VECTORS ? request->sources[s].flaw : SOURCE_USED;
        if (*outcome == SOURCE_USED && count_shared_classes(&parts.matches[s], plan->classes.count) < 2)
            *outcome = SOURCE_FEW_CLASSES;
        if (*outcome == SOURCE_USED &&
            source_project(arena, &request->sources[s], parts.matches[s].target_of, plan->classes.count,
                           &parts.models[s]) &&
            evaluates)
            parts.values[s] = arena_buffer(arena, entries, sizeof(double));
    }
    Mixture *mixture = arena_copy(arena, &parts, 1, sizeof parts);
    plan->context = mixture;
    plan->n_mixed = n_sources;
    plan->finish = evaluates ? mixture_finish : NULL;
    bool ok = run_granted(run, arena) && read_weights(run, arena, mixture) &&
              run_tasks(run, n_sources, evaluate, &(Evaluation){run, plan});
    return ok ? mixture : NULL;
}

bool source_covers(const Plan *plan, size_t source, const Pair *pair) {
    const Mixture *mixture = plan->context;
    return source < mixture->count && plan->provenance.sources[source].outcome == SOURCE_USED &&
           match_joined(&mixture->matches[source], pair->first) > 0 &&
           match_joined(&mixture->matches[source], pair->second) > 0;
}

double source_offset(const Plan *plan, size_t source, const Pair *pair) {
    const Mixture *mixture = plan->context;
    return -mixture->models[source].rho[pair_index(plan->classes.count, pair->first, pair->second)];
}

bool mixture_pair_values(Arena *arena, const Plan *plan, const Pair *pair, PairValues *covering) {
    size_t n_sources = mixture_of(plan)->count;
    *covering = (PairValues){0, arena_buffer(arena, n_sources, sizeof(size_t)),
                             arena_buffer(arena, pair->count, n_sources * sizeof(double))};
    for (size_t s = 0; s < n_sources && !arena->failed; s++)
        if (source_covers(plan, s, pair))
            covering->sources[covering->count++] = s;
    for (size_t i = 0; i < pair->count && !arena->failed; i++)
        for (size_t j = 0; j < covering->count; j++)
            covering->values[i * covering->count + j] = source_value(plan, covering->sources[j], pair, i);
    return !arena->failed;
}

static bool is_candidate(const Request *request, const Plan *plan, size_t source) {
    const char *name = request->settings->source;
    return plan->provenance.sources[source].outcome == SOURCE_USED &&
           (!name || strcmp(name, request->sources[source].name) == 0);
}

bool mixture_choose_one(Run *run, const Request *request, Mixture *mixture,
                        void (*adopt)(Plan *plan, const Source *source), Plan *plan) {
    size_t best = SIZE_MAX, candidates = 0;
    for (size_t s = mixture->count; s-- > 0;) {
        best = is_candidate(request, plan, s) ? s : best;
        candidates += is_candidate(request, plan, s);
    }
    if (candidates == 0 && request->settings->source)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "no source that the method can use is named '%.60s'",
                        request->settings->source);
    Arena arena = {0};
    CvScorer cv = {0};
    bool ok = candidates < 2 || cv_open(run, &arena, plan, request->settings, &cv);
    double fewest = INFINITY, errors;
    for (size_t s = 0; ok && cv.n_judged > 0 && s < mixture->count; s++) {
        if (!is_candidate(request, plan, s))
            continue;
        mixture->chosen = s;
        if (adopt)
            adopt(&cv.plan, &request->sources[s]);
        if ((ok = cv_score(&cv, 0, &errors)) && errors < fewest) {
            fewest = errors;
            best = s;
        }
    }
    cv_close(&cv);
    arena_free(&arena);
    mixture->chosen = best;
    for (size_t s = 0; s < mixture->count; s++)
        if (s != best && plan->provenance.sources[s].outcome == SOURCE_USED)
            plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    if (adopt && best != SIZE_MAX)
        adopt(plan, &request->sources[best]);
    return ok;
}
