#include "transfer/update/combine.h"

#include "base/dense.h"
#include "transfer/mix/merge_terms.h"
#include "transfer/update/stack.h"

#include <math.h>

typedef struct {
    const Request *request;
    const Candidates *candidates;
    const Plan *plan;
    Stack stack;
    Model *model;
} Combiner;

/* A kept class has no rows to be judged by, so its pairs take the part that knows it. */
static double share_in_pair(const Combiner *combiner, size_t a, size_t b) {
    const Plan *plan = combiner->plan;
    if (!combiner->candidates->update.factors || b < plan->n_own_classes)
        return combiner->stack.share;
    if (class_size(&plan->classes, a) == 0 || class_size(&plan->classes, b) == 0)
        return 0;
    if (!combiner->candidates->guide.covers[pair_index(plan->classes.count, a, b)] ||
        combiner->candidates->svm_share == 1)
        return 1;
    return a < plan->n_own_classes && plan->n_own_classes > 1 ? combiner->stack.share : 0;
}

/* The data's rows, and those that it inherits from its lead source. A kept class has at least one. */
static void count_rows(const Combiner *combiner) {
    const Source *lead = combiner->candidates->guide.lead;
    Model *model = combiner->model;
    double *rows = arena_array(&model->arena, model->n_classes, sizeof *rows), skill = combiner->stack.skill;
    double inherited = lead ? combiner->candidates->update.inherited * lead->n_rows : 0;
    const Dataset *data = combiner->request->data;
    for (size_t r = 0; rows && r < data->count; r++)
        if (dataset_weight(data, r) > 0)
            rows[class_with_label(model->labels, model->n_classes, (int32_t)data->labels[r])]++;
    double own = rows ? dense_sum(rows, model->n_classes) : 1;
    for (size_t c = 0; rows && lead && c < model->n_classes; c++)
        rows[c] =
            fmax(1, round(rows[c] + inherited * source_share(lead, combiner->request->settings, model->labels[c])));
    if (lead && !isnan(lead->skill))
        skill = isnan(skill) ? lead->skill : (own * skill + inherited * lead->skill) / (own + inherited);
    else if (lead && own < inherited)
        skill = NAN; /* too few rows to speak for a source that did not say */
    model->provenance.class_rows = rows;
    model->provenance.skill =
        isnan(skill) ? NULL : arena_copy(&model->arena, &(double){round(1e4 * skill) / 1e4}, 1, sizeof(double));
}

/* Balanced labels divide each probability by its class's share. Two classes of equal factors need none. */
static const double *weigh_classes(const Combiner *combiner) {
    const Settings *settings = combiner->request->settings;
    const Candidates *candidates = combiner->candidates;
    const Plan *own = &combiner->candidates->own;
    const Source *lead = candidates->guide.lead;
    Model *model = combiner->model;
    double *factors = arena_buffer(&model->arena, model->n_classes, sizeof *factors);
    if (model->arena.failed)
        return NULL;
    double inherited = lead ? candidates->update.share_rows * (1 - combiner->stack.share) : 0;
    for (size_t c = 0; c < model->n_classes; c++) {
        double theirs = lead ? source_share(lead, settings, model->labels[c]) : 0;
        double rows = dense_sum(own->weights + own->classes.starts[c], class_size(&own->classes, c));
        double share = rows > 0 ? (rows + inherited * theirs) / ((double)own->count + inherited) : theirs;
        factors[c] = class_weight(settings, model->labels[c]) /
                     (settings->balanced && share > 0 ? share * (double)model->n_classes : 1);
    }
    bool needs_them = model->n_classes > 2 || (model->n_classes == 2 && factors[0] != factors[1]);
    model->class_factors = needs_them && !candidates->votes ? factors : NULL;
    return factors;
}

/* A pair's decision value becomes (log odds + the log of the classes' factors' ratio) / unit. The unit leaves a lone
 * SVM's coefficients as they are. `weights` gets the sources' factors in it, and then the rest's. */
static void combine_pair(const Combiner *combiner, size_t a, size_t b, const double *factors, bool keeps_offset,
                         double *weights) {
    const Candidates *candidates = combiner->candidates;
    Model *model = combiner->model;
    size_t n_sources = model->provenance.n_sources, number = pair_index(model->n_classes, a, b);
    double share = share_in_pair(combiner, a, b), slope = combiner->stack.slopes[number];
    double unit = share == 1 ? slope : LOG_ODDS_OF_MARGIN, offset = share * combiner->stack.offsets[number];
    double shift = keeps_offset ? -offset : log(factors[a] / factors[b]);
    term_scale_pair(model->terms, model->n_classes, a, b, share * slope / unit);
    model->rho[number] = (share * slope * model->rho[number] - offset - shift) / unit;
    model->sigmoid_a[number] = -unit;
    model->sigmoid_b[number] = shift;
    weights[n_sources] = (1 - share) / unit;
    for (size_t s = 0; share < 1 && s < n_sources; s++)
        weights[s] =
            weights[n_sources] * candidates->update.factors[number] * candidates->guide.parts[number * n_sources + s];
}

/* A source's verdict and weight stay as they were found, unless nothing of it is left. */
static bool mix_in(Run *run, const Combiner *combiner, const double *weights) {
    Model *model = combiner->model;
    const Candidates *candidates = combiner->candidates;
    size_t n_sources = model->provenance.n_sources, pairs = pair_count(model->n_classes);
    bool has_svm = false;
    for (size_t i = 0; i < model->terms->count * row_width(model->n_classes); i++)
        has_svm |= model->terms->coefficients[i] != 0;
    for (SourceRecord *record = model->provenance.sources; !has_svm && record < model->provenance.sources + n_sources;
         record++)
        for (size_t c = record->held = 0; c < model->n_classes; c++)
            record->gave[c] = 0;
    for (size_t c = 0; !has_svm && c <= model->n_classes; c++)
        model->terms->starts[c] = model->terms->count = 0;
    if (!merge_sources(run, candidates->guide.models, &candidates->update.rest, (SourceWeights){weights, n_sources + 1},
                       model))
        return false;
    for (size_t s = 0; s < n_sources; s++) {
        SourceRecord *record = &model->provenance.sources[s];
        const SourceRecord *planned = &combiner->plan->provenance.sources[s];
        bool has_part = false;
        for (size_t number = 0; number < pairs; number++)
            has_part |= weights[number * (n_sources + 1) + s] != 0;
        for (size_t c = 0; c < model->n_classes; c++)
            has_part |= record->gave[c] > 0;
        record->outcome = has_part || !outcome_is_use(planned->outcome) ? planned->outcome : SOURCE_SURPLUS;
        record->weight = has_part || isnan(planned->weight) ? planned->weight : 0;
    }
    return true;
}

bool candidates_combine(Run *run, const Request *request, const Candidates *candidates, const Plan *plan,
                        const Fitted *fitted, Model *model) {
    Arena arena = {0};
    Combiner combiner = {request, candidates, plan, .model = model};
    const Update *update = candidates->update.factors ? &candidates->update : NULL;
    size_t width = model->provenance.n_sources + 1;
    double *weights = arena_array(&arena, pair_count(model->n_classes), width * sizeof *weights);
    if (stack_fit(run, &arena, request, plan, fitted->held_out, &candidates->own, update,
                  fitted->is_round ? 1 : candidates->svm_share, &combiner.stack)) {
        Changes changes = update ? update->changes : (Changes){0};
        changes.svm_share = combiner.stack.share;
        changes.factor *= candidates->guide.lead != NULL;
        model->provenance.changes = arena_copy(&model->arena, &changes, 1, sizeof changes);
        count_rows(&combiner);
        const double *factors = weigh_classes(&combiner);
        for (size_t a = 0; run_granted(run, &model->arena) && a < model->n_classes; a++)
            for (size_t b = a + 1; b < model->n_classes; b++)
                combine_pair(&combiner, a, b, factors, fitted->is_round,
                             weights + pair_index(model->n_classes, a, b) * width);
        if (run_ok(run) && update)
            mix_in(run, &combiner, weights);
    }
    arena_free(&arena);
    return run_ok(run);
}
