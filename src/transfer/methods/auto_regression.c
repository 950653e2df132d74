/* auto for regression. The sources that follow the values are mixed into the model, and the rest is learnt from the
 * rows: by the Gaussian processes that weighed the sources, or by an SVR where there are many rows or settings to obey.
 */
#include "base/random.h"
#include "predict/predictor.h"
#include "transfer/measure/guides.h"
#include "transfer/methods/method.h"
#include "transfer/mix/merge_terms.h"

#include <math.h>
#include <string.h>

/* The processes take time that grows with the cube of the rows. */
enum { MOST_ROWS = 300 };

typedef struct {
    GuideFit fit;
    Model *models; /* per source; without terms if it has no part */
} Mix;

static bool take_all_sources(Run *run, Arena *arena, const Request *request, Plan *plan) {
    (void)run, (void)arena;
    for (size_t s = 0; s < request->n_sources; s++)
        plan->provenance.sources[s].outcome = request->sources[s].flaw;
    return true;
}

/* Otherwise an SVR learns what the sources leave. */
static bool uses_processes(const Request *request, const Plan *plan) {
    const Settings *settings = request->settings;
    return plan->count <= MOST_ROWS && settings->kernel == KERNEL_RBF && !settings->given[OPTION_COST] &&
           !settings->given[OPTION_GAMMA] && !settings->given[OPTION_EPSILON] && !settings->given[OPTION_NU] &&
           !settings->cost_grid && !settings->gamma_grid && !settings->probability && !request->data->weights;
}

/* Features that were given another shape are not expected to act in a straight line. */
static bool may_have_trend(const Request *request, const Plan *plan) {
    return uses_processes(request, plan) && scaling_is_affine(&plan->scaling);
}

static bool weigh_sources(Run *run, Arena *arena, const Request *request, const Plan *plan, GuideFit *fit) {
    size_t count = smaller_size(plan->count, MOST_ROWS), *picks = arena_buffer(arena, count, sizeof *picks);
    double **predictions = arena_array(arena, request->n_sources, sizeof(double *));
    Random random = random_stream(request->settings->seed, STREAM_SAMPLE, 0);
    for (size_t i = 0; picks && i < count; i++)
        picks[i] = random_stratified(&random, i, count, plan->count);
    if (!run_granted(run, arena))
        return false;
    const Row *rows = rows_pick(arena, plan->rows, picks, count);
    GuideData data = {count,
                      request->n_sources,
                      rows_pick(arena, plan->scaled, picks, count),
                      arena_pick(arena, plan->targets, picks, count, sizeof(double)),
                      predictions,
                      request->sources,
                      may_have_trend(request, plan) ? rows : NULL};
    for (size_t s = 0; run_granted(run, arena) && run_ok(run) && s < request->n_sources; s++)
        if (request->sources[s].flaw == SOURCE_USED && (predictions[s] = arena_array(arena, count, sizeof(double))))
            source_add_values(run, &request->sources[s], rows, count, 1, predictions[s]);
    return run_granted(run, arena) && run_ok(run) && guides_fit(run, arena, &data, fit);
}

static void record_sources(const Request *request, const GuideFit *fit, Plan *plan) {
    for (size_t s = 0; s < request->n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        double r = record->evidence = fit->correlations[s];
        if (record->outcome != SOURCE_USED)
            continue;
        record->weight = fit->mix[s];
        if (fit->mix[s] == 0)
            record->outcome = isnan(r) ? SOURCE_NO_DIRECTION : r <= 0 ? SOURCE_CONTRADICTED : SOURCE_SURPLUS;
    }
}

static void report(Run *run, const Request *request, const Plan *plan) {
    for (const SourceRecord *record = plan->provenance.sources; record < plan->provenance.sources + request->n_sources;
         record++)
        if (!isnan(record->evidence))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: correlation %.2f, weight %.3g", record->name, record->evidence,
                    record->weight);
}

static bool add_trend(Run *run, Row trend, Model *model) {
    Term *terms = arena_array(&model->arena, model->n_terms + 1, sizeof *terms);
    Term term = {.kernel = {KERNEL_LINEAR}, .holds_weights = true};
    term_make_room(&model->arena, &term, model->n_classes, 1);
    if (!run_granted(run, &model->arena))
        return false;
    term.vectors[0] = trend;
    term.coefficients[0] = 1;
    term.count = term.starts[1] = term.starts[2] = 1;
    model->terms = memcpy(terms, model->terms, model->n_terms * sizeof *terms);
    model->terms[model->n_terms++] = term;
    return rows_take_copies(&model->arena, term.vectors, 1) || run_out_of_memory(run);
}

static bool mix_in_sources(Run *run, const Plan *plan, const Fitted *fitted, Model *model) {
    (void)fitted;
    const Mix *mix = plan->context;
    bool ok = merge_sources(run, mix->models, NULL, (SourceWeights){mix->fit.mix, 0}, model);
    for (size_t s = 0; s < plan->provenance.n_sources; s++)
        model->provenance.sources[s].weight = plan->provenance.sources[s].weight;
    return ok && (mix->fit.trend.count == 0 || add_trend(run, mix->fit.trend, model));
}

static bool take_fit(Run *run, Arena *arena, const Plan *plan, const Pair *pair, Problem problem, Solution *solution) {
    (void)arena;
    const GuideFit *fit = &((const Mix *)plan->context)->fit;
    memcpy(solution->beta, fit->coefficients, pair->count * sizeof(double));
    solution->rho = fit->rho;
    solution->converged = true;
    run_advance(run, problem.progress);
    return true;
}

static bool make_plan(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Mix *mix = arena_array(arena, 1, sizeof *mix);
    if (!run_granted(run, arena) || !weigh_sources(run, arena, request, plan, &mix->fit))
        return false;
    record_sources(request, &mix->fit, plan);
    mix->models = arena_array(arena, request->n_sources, sizeof(Model));
    for (size_t s = 0; !arena->failed && s < request->n_sources; s++)
        if (mix->fit.mix[s] != 0)
            source_project(arena, &request->sources[s], (size_t[]){0, 1}, 2, &mix->models[s]);
    if (!run_granted(run, arena))
        return false;
    plan->context = mix;
    plan->finish = mix_in_sources;
    if (uses_processes(request, plan)) {
        plan->solve = take_fit;
        plan->kernel.gamma = mix->fit.gamma;
        plan->tube = plan->nu = 0;
        return true;
    }
    for (size_t s = 0; s < request->n_sources && run_ok(run); s++)
        if (mix->fit.mix[s] != 0)
            model_add_values(run, &mix->models[s], plan->rows, plan->count, -mix->fit.mix[s], plan->targets);
    return run_ok(run);
}

const Method METHOD_AUTO_REGRESSION = {.name = "auto",
                                       .select = take_all_sources,
                                       .plan = make_plan,
                                       .report = report,
                                       .is_automatic = true,
                                       .takes_any_rows = true,
                                       .blends = true};
