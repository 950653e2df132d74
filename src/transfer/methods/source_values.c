#include "transfer/methods/source_values.h"

#include "io/words.h"
#include "predict/predictor.h"
#include "transfer/methods/merge_terms.h"
#include "transfer/sources/choose_scaling.h"
#include "tune/cv_score.h"

#include <math.h>
#include <string.h>

static const double MOST_VALUES = 1 << 29;

typedef struct {
    const Model *source;
    size_t *target_of; /* per class of the source */
    Opinion *opinion;
} Projection;

/* What the source's pair (own, other) adds to the target's pair of those classes: 0 if there is no such pair. */
static double part_in_pair(const Projection *projection, size_t own, size_t other) {
    size_t a = projection->target_of[own], b = projection->target_of[other];
    if (a == NO_CLASS || b == NO_CLASS || a == b)
        return 0;
    return ((own < other) == (a < b) ? 1 : -1) /
           (double)(projection->opinion->joined[a] * projection->opinion->joined[b]);
}

static void project_vector(const Projection *projection, const Term *from, size_t own, size_t vector, Term *term) {
    size_t columns = projection->opinion->model.n_classes - 1;
    double *coefficients = term->coefficients + term->count * columns;
    for (size_t other = 0; other < projection->source->n_classes; other++)
        if (part_in_pair(projection, own, other) != 0)
            coefficients[column_against(projection->target_of[own], projection->target_of[other])] +=
                part_in_pair(projection, own, other) *
                term_coefficient(from, projection->source->n_classes, vector, own, other);
    term->vectors[term->count++] = from->vectors[vector];
}

static void project_term(Arena *arena, const Projection *projection, const Term *from, Term *term) {
    size_t n_classes = projection->opinion->model.n_classes;
    *term = (Term){from->kernel,
                   from->scaling,
                   0,
                   arena_array(arena, n_classes + 1, sizeof(size_t)),
                   arena_buffer(arena, from->count, sizeof(Row)),
                   arena_array(arena, from->count, (n_classes - 1) * sizeof(double)),
                   .holds_weights = from->holds_weights};
    for (size_t c = 0; c < n_classes && !arena->failed; c++) {
        for (size_t own = 0; own < projection->source->n_classes; own++)
            for (size_t v = from->starts[own]; projection->target_of[own] == c && v < from->starts[own + 1]; v++)
                project_vector(projection, from, own, v, term);
        term->starts[c + 1] = term->count;
    }
}

/* Returns how many of the target's classes the source has. */
static size_t project(Arena *arena, const Model *source, const Settings *settings, const Classes *classes,
                      Opinion *opinion) {
    Projection projection = {source, arena_buffer(arena, source->n_classes, sizeof(size_t)), opinion};
    Model *model = &opinion->model;
    *model = (Model){.n_classes = classes->count, .n_terms = source->n_terms};
    model->terms = arena_array(arena, source->n_terms, sizeof(Term));
    model->rho = arena_array(arena, pair_count(classes->count), sizeof(double));
    opinion->joined = arena_array(arena, classes->count, sizeof(size_t));
    size_t shared = 0;
    for (size_t own = 0; own < source->n_classes && !arena->failed; own++) {
        size_t c = projection.target_of[own] =
            class_with_label(classes->labels, classes->count, mapped_label(settings, source->labels[own]));
        shared += c != NO_CLASS && opinion->joined[c]++ == 0;
    }
    for (size_t own = 0; own < source->n_classes && !arena->failed; own++)
        for (size_t other = own + 1; other < source->n_classes; other++)
            if (part_in_pair(&projection, own, other) != 0)
                model->rho[pair_index(classes->count, projection.target_of[own], projection.target_of[other])] +=
                    part_in_pair(&projection, own, other) * source->rho[pair_index(source->n_classes, own, other)];
    for (size_t t = 0; t < source->n_terms && !arena->failed; t++)
        project_term(arena, &projection, &source->terms[t], &model->terms[t]);
    return shared;
}

typedef struct {
    Run *run;
    const Plan *plan;
    const Opinion *opinion;
} Evaluation;

static void note_values(void *context, size_t row, const double *values) {
    const Evaluation *evaluation = context;
    const Classes *classes = &evaluation->plan->classes;
    size_t own = class_of_row(classes->starts, row);
    for (size_t other = 0; other < classes->count; other++) {
        double value = other == own ? 0 : values[pair_index(classes->count, own, other)];
        if (!(fabs(value) < 1e15))
            run_record(evaluation->run, ACCGEN_ERR_ARGUMENT, "a source's decision values overflow on this data");
        if (other != own)
            evaluation->opinion->values[row * (classes->count - 1) + column_against(own, other)] = value;
    }
}

static void evaluate(void *context, size_t source) {
    Evaluation evaluation = *(const Evaluation *)context;
    evaluation.opinion += source;
    if (evaluation.opinion->values && run_continues(evaluation.run))
        model_decide(evaluation.run, &evaluation.opinion->model, evaluation.plan->rows, evaluation.plan->count,
                     note_values, &evaluation);
}

static bool read_weights(Run *run, Arena *arena, Opinions *opinions) {
    const char *text = opinions->settings->source_weights;
    double *weights = arena_buffer(arena, opinions->count, sizeof *weights);
    if (!run_granted(run, arena) || !text)
        return run_ok(run);
    bool ok = read_listed(text, weights, opinions->count);
    for (size_t s = 0; ok && s < opinions->count; s++)
        ok = weights[s] >= 0;
    opinions->weights = weights;
    return ok || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "source_weights must be %zu numbers from 0, with commas between",
                          opinions->count);
}

Opinions *opinions_gather(Run *run, Arena *arena, const Request *request, bool evaluates, Plan *plan) {
    size_t entries = plan->count * (plan->classes.count - 1);
    if (evaluates && (double)entries * (double)request->n_sources > MOST_VALUES) {
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "the method keeps every source's values on every row, and those would take over 4 GB");
        return NULL;
    }
    Opinions *opinions = arena_array(arena, 1, sizeof *opinions);
    Opinion *list = arena_array(arena, request->n_sources, sizeof *list);
    for (size_t s = 0; s < request->n_sources && !arena->failed; s++) {
        Outcome *outcome = &plan->provenance.sources[s].outcome;
        *outcome = evaluates ? request->sources[s].flaw : SOURCE_USED;
        if (*outcome == SOURCE_USED &&
            project(arena, request->sources[s].model, request->settings, &plan->classes, &list[s]) < 2)
            *outcome = SOURCE_FEW_CLASSES;
        if (*outcome == SOURCE_USED && evaluates)
            list[s].values = arena_buffer(arena, entries, sizeof(double));
    }
    if (!run_granted(run, arena))
        return NULL;
    *opinions = (Opinions){request->settings, request->n_sources, list, .chosen = SIZE_MAX};
    plan->context = opinions;
    plan->n_mixed = request->n_sources;
    plan->finish = evaluates ? merge_sources : NULL;
    Request units = *request;
    units.n_sources = evaluates ? request->n_sources : 0;
    bool ok = read_weights(run, arena, opinions) && choose_scaling(run, arena, &units, NULL, plan) &&
              run_tasks(run, request->n_sources, evaluate, &(Evaluation){run, plan, list});
    return ok ? opinions : NULL;
}

bool opinion_covers(const Plan *plan, size_t source, const Pair *pair) {
    const Opinions *opinions = plan->context;
    return source < opinions->count && plan->provenance.sources[source].outcome == SOURCE_USED &&
           opinions->list[source].joined[pair->first] > 0 && opinions->list[source].joined[pair->second] > 0;
}

double opinion_offset(const Plan *plan, size_t source, const Pair *pair) {
    const Opinions *opinions = plan->context;
    return -opinions->list[source].model.rho[pair_index(plan->classes.count, pair->first, pair->second)];
}

bool opinions_panel(Arena *arena, const Plan *plan, const Pair *pair, Panel *panel) {
    size_t n_sources = ((const Opinions *)plan->context)->count;
    *panel = (Panel){0, arena_buffer(arena, n_sources, sizeof(size_t)),
                     arena_buffer(arena, pair->count, n_sources * sizeof(double))};
    for (size_t s = 0; s < n_sources && !arena->failed; s++)
        if (opinion_covers(plan, s, pair))
            panel->sources[panel->count++] = s;
    for (size_t i = 0; i < pair->count && !arena->failed; i++)
        for (size_t j = 0; j < panel->count; j++)
            panel->values[i * panel->count + j] = opinion_value(plan, panel->sources[j], pair, i);
    return !arena->failed;
}

static bool is_candidate(const Request *request, const Plan *plan, size_t source) {
    const char *name = request->settings->source;
    return plan->provenance.sources[source].outcome == SOURCE_USED &&
           (!name || strcmp(name, request->sources[source].name) == 0);
}

bool opinions_choose_one(Run *run, const Request *request, Opinions *opinions,
                         void (*adopt)(Plan *plan, const Model *source), Plan *plan) {
    size_t best = SIZE_MAX, candidates = 0;
    for (size_t s = opinions->count; s-- > 0;) {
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
    for (size_t s = 0; ok && cv.n_judged > 0 && s < opinions->count; s++) {
        if (!is_candidate(request, plan, s))
            continue;
        opinions->chosen = s;
        if (adopt)
            adopt(&cv.plan, &opinions->list[s].model);
        if ((ok = cv_score(&cv, 0, &errors)) && errors < fewest) {
            fewest = errors;
            best = s;
        }
    }
    cv_close(&cv);
    arena_free(&arena);
    opinions->chosen = best;
    for (size_t s = 0; s < opinions->count; s++)
        if (s != best && plan->provenance.sources[s].outcome == SOURCE_USED)
            plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    if (adopt && best != SIZE_MAX)
        adopt(plan, &opinions->list[best].model);
    return ok;
}
