/* auto for classes. It mixes two models by how well each predicts held-out rows: an update of the sources' log odds,
 * and an SVM to which the sources that the labels support give their points as further rows. */
#include "transfer/carry/domains.h"
#include "transfer/carry/source_rows.h"
#include "transfer/measure/divergence.h"
#include "transfer/methods/registry.h"
#include "transfer/update/combine.h"
#include "tune/sample.h"

#include <math.h>

/* Of sharing between domains. */
static const double USUAL_ODDS = 0.7 / 0.3;

/* In all classes: the rows that judge the sources, and those that the update is fitted to. */
enum { MOST_JUDGING_ROWS = 2000, MOST_UPDATED_ROWS = 60000 };

/* Where doing without the guide has this posterior weight, the rest is not worth its vectors. */
static const double MOST_UNGUIDED = 0.9;

/* An SVM to which a useful guide gave no rows starts behind, as if the guide held this far. */
static const double HOLDING_WITHOUT_ROWS = 0.45;
static const double MOST_UNPROVEN_SHARE = 0.6;

typedef struct {
    Domains domains; /* first, as it is the plan's context */
    Request request;
    const Match *matches;
    Evidence *evidence;
    Support *support;
    const Source *continued; /* or NULL */
    Candidates candidates;
} Choice;

/* ---- The SVM's rows ---- */

/* With more rows of a trusted source's own domain, the safest course is to go on training that model. */
static void find_continued(const Request *request, Plan *plan, Choice *choice) {
    size_t s = 0, count = 0;
    for (size_t other = 0; other < request->n_sources; other++) {
        s = outcome_is_use(plan->provenance.sources[other].outcome) ? other : s;
        count += outcome_is_use(plan->provenance.sources[other].outcome);
    }
    if (count == 1 && choice->evidence[s].is_trusted && source_has_rows(&request->sources[s]) &&
        choice->support[s].is_same_place) {
        choice->continued = &request->sources[s];
        choice->evidence[s].is_continued = true;
        plan->provenance.sources[s].weight = fmax(plan->provenance.sources[s].weight, FULL_WEIGHT);
    }
}

/* Its vectors give its function again only under its gamma and C. If auto chose those, on more rows than are here, they
 * stand: along a chain, many small searches would add up to a random walk. */
static void follow_continued(const Request *request, const Plan *plan, SearchTask *task) {
    const Source *source = ((const Choice *)plan->context)->continued;
    if (!source || !source_shares_space(source, plan->kernel.kind, &plan->scaling))
        return;
    task->usual_gamma = source->suggested.kernel.gamma;
    task->usual_cost = source->suggested.cost;
    task->takes_usual = source->suggested.was_tuned && source->points.count > request->data->count;
}

/* With more rows, less is to be gained from another domain, and as much to be lost. */
static double usual_odds(const Plan *plan) {
    enum { FEW_ROWS = 10, MANY_ROWS = 30 };
    size_t fewest = MANY_ROWS;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        fewest = smaller_size(fewest, plan_own_size(plan, c));
    return USUAL_ODDS * pow(FEW_ROWS / (double)larger_size(fewest, FEW_ROWS), 2);
}

static bool is_guide(const Choice *choice, size_t s) {
    return !isnan(choice->support[s].log_factor);
}

/* Unless the user asked for all, only the sources that passed give their classes. */
static bool keep_from_passing(Run *run, Arena *arena, const Choice *choice, Plan *plan) {
    Request request = choice->request;
    Source *sources = arena_copy(arena, request.sources, request.n_sources, sizeof *sources);
    for (size_t s = 0; sources && !request.settings->keep && s < request.n_sources; s++)
        if (!is_guide(choice, s) && !outcome_is_use(plan->provenance.sources[s].outcome))
            sources[s].flaw = SOURCE_SURPLUS;
    request.sources = sources;
    return run_granted(run, arena) && keep_classes(run, arena, &request, false, plan);
}

/* Probabilities follow the classes' real shares, so the classes' weights are left out. */
static bool sample_as_given(Run *run, Arena *arena, const Request *request, const Plan *plan, size_t most, Plan *own) {
    Plan given = *plan;
    given.weights = arena_array(arena, plan->count, sizeof(double));
    for (size_t row = 0; given.weights && row < plan->count; row++)
        if (plan->source_of[row] == OWN_ROW)
            given.weights[row] = dataset_weight(request->data, plan->origins[row]);
    return run_granted(run, arena) && plan_sample_own(run, arena, &given, most, request->settings->seed, own);
}

static bool judge_sources(Run *run, Arena *arena, Choice *choice, const Plan *plan) {
    const Request *request = &choice->request;
    Plan own;
    return (choice->matches = match_sources(run, arena, request, &plan->classes)) &&
           (choice->evidence = evidence_weigh(run, arena, request, plan, choice->matches)) &&
           sample_as_given(run, arena, request, plan, MOST_JUDGING_ROWS, &own) &&
           (choice->support = support_weigh(run, arena, request, &own, choice->evidence));
}

/* A guide keeps its own scaling, so the data need not follow one that is no better than its own. */
static bool has_say_in_scaling(const Source *source) {
    return source->suggested.scaling->kind != SCALING_NONE && !source_lacks_skill(source);
}

static bool check_classes(Run *run, const Request *request, const Plan *plan) {
    return plan->classes.count > 1 || request->n_sources == 0 || request->in_fold ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "the data has only the class %s, and no source that can be used adds another%s",
                    spell(&plan->names, plan->classes.labels[0]).text,
                    request->settings->keep ? "" : " (--keep takes the classes of all sources)");
}

static bool select_rows(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Choice *choice = arena_copy(arena, &(Choice){.request = *request}, 1, sizeof *choice);
    plan->holds_out = true;

    if (!run_granted(run, arena) || !judge_sources(run, arena, choice, plan))
        return false;
    request = &choice->request;
    find_continued(request, plan, choice);
    bool ok = (!keeps_classes(request->settings, true) || keep_from_passing(run, arena, choice, plan)) &&
              check_classes(run, request, plan) &&
              carry_vectors(run, arena, request, choice->matches, choice->evidence, plan) &&
              domains_form(run, arena, &choice->domains, choice->continued ? CLOSE_ODDS : usual_odds(plan), plan);
    for (size_t s = 0; s < request->n_sources; s++)
        if (is_guide(choice, s) && has_say_in_scaling(&request->sources[s]) &&
            !outcome_is_use(plan->provenance.sources[s].outcome))
            plan->provenance.sources[s].outcome = SOURCE_USED;
    return ok;
}

/* ---- The update ---- */

static bool knows_kept_class(const Request *request, const Plan *plan, size_t s) {
    const Source *source = &request->sources[s];
    for (size_t c = 0; c < source->n_classes; c++) {
        size_t found =
            class_with_label(plan->classes.labels, plan->classes.count, source_label(source, request->settings, c));
        if (found != NO_CLASS && found >= plan->n_own_classes)
            return true;
    }
    return false;
}

/* A guide that the update hardly uses is skipped, unless it gave rows, or is borne out and has classes to keep. */
static void record_guides(const Choice *choice, const Plan *plan) {
    const Candidates *candidates = &choice->candidates;
    for (size_t s = 0; s < choice->request.n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        if (!is_guide(choice, s) || choice->domains.of_source[s] > 0)
            continue;
        record->outcome = outcome_is_use(record->outcome) ? record->outcome : SOURCE_USED;
        record->weight = candidates->guide.shares[s] * (1 - candidates->update.unguided);
        if (candidates->update.unguided > MOST_UNGUIDED && !choice->evidence[s].is_trusted)
            record->outcome = choice->support[s].log_factor >= 0 && knows_kept_class(&choice->request, plan, s)
                                  ? SOURCE_KEPT
                                  : SOURCE_SURPLUS;
    }
}

/* A C or a kernel that the update cannot have asks for an SVM. */
static double fixed_share(const Settings *settings, const Guide *guide) {
    double share = method_option(&METHOD_AUTO, settings, AUTO_SVM_SHARE);
    bool asks_for_svm = settings->given[OPTION_COST] || settings->cost_grid || settings->gamma_grid ||
                        (settings->kernel != KERNEL_RBF && settings->kernel != KERNEL_LINEAR);
    return isnan(share) && asks_for_svm && !guide->lead ? 1 : share;
}

/* With a row or two in each class, nothing shows how closely a class keeps to its rows. The SVM, which fits them all,
 * then has a say as far as the guide does not. */
static void set_share_prior(const Plan *plan, Candidates *candidates) {
    Update *update = &candidates->update;
    size_t n_own = 0;
    for (size_t c = 0; c < plan->n_own_classes; c++)
        n_own += plan_own_size(plan, c);
    if (n_own == plan->count)
        update->holding = fmax(update->holding, HOLDING_WITHOUT_ROWS * (1 - update->unguided));
    if (n_own <= 2 * plan->n_own_classes)
        update->least_share = fmin(MOST_UNPROVEN_SHARE, 2 * candidates->guide.error);
}

static bool finish(Run *run, const Plan *plan, const Fitted *fitted, Model *model) {
    const Choice *choice = plan->context;
    return candidates_combine(run, &choice->request, &choice->candidates, plan, fitted, model);
}

static bool plan_update(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Choice *choice = (Choice *)plan->context;
    Candidates *candidates = &choice->candidates;
    Guide *guide = &candidates->guide;
    request = &choice->request;
    plan->finish = finish;
    if (!sample_as_given(run, arena, request, plan, MOST_UPDATED_ROWS, &candidates->own) ||
        !guide_form(run, arena, request, &candidates->own, choice->support, guide))
        return false;
    candidates->svm_share = fixed_share(request->settings, guide);
    candidates->votes = method_option(&METHOD_AUTO, request->settings, AUTO_SVM_SHARE) == 1;
    if (plan->classes.count > 1 && (guide->lead || candidates->svm_share != 1) &&
        !update_fit(run, arena, request, &candidates->own, guide, &candidates->update))
        return false;
    set_share_prior(plan, candidates);
    record_guides(choice, plan);
    return request->in_fold ||
           divergences_measure(run, arena, plan, match_sources(run, arena, request, &plan->classes), &(Divergences){0});
}

/* An SVM on many rows that overlap is slow, and adds nothing. So it must first earn a share on a sample. Before a
 * refit, which replaces the coefficients, it must earn the main one. */
static Model *fit(Run *run, Arena *arena, const Request *request, const Plan *plan, const FitTask *task) {
    Plan sample;
    if (!plan_sample(run, arena, plan, request->settings->seed, &sample))
        return NULL;
    if (sample.count == plan->count || task->n_sampled || ((const Choice *)plan->context)->candidates.svm_share > 0)
        return fit_model(run, plan, task);
    Model *model = fit_model(run, &sample, &(FitTask){task->settings, .is_hidden = true});
    if (!model || model->provenance.changes->svm_share == 0 || (task->settings->sample_of && !svm_is_main_part(model)))
        return model;
    model_free(model);
    return fit_model(run, plan, task);
}

static void report(Run *run, const Request *request, const Plan *plan) {
    for (size_t s = 0; s < request->n_sources; s++) {
        const SourceRecord *record = &plan->provenance.sources[s];
        if (isnan(record->evidence))
            continue;
        if (outcome_is_use(record->outcome))
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, weight %.2f", record->name, record->evidence,
                    record->weight);
        else
            run_say(run, ACCGEN_EVENT_NOTE, "source %s: evidence %.2f, skipped: %s", record->name, record->evidence,
                    outcome_reason(record->outcome));
    }
}

const Method METHOD_AUTO = {
    .name = "auto",
    .select = select_rows,
    .plan = plan_update,
    .report = report,
    .suit_search = follow_continued,
    .fit = fit,
    .options = {[AUTO_SVM_SHARE] = {"svm_share", OWN_SHARE, NAN,
                                    "auto: the SVM's share in a classifier, beside the update's",
                                    "as held-out rows show"}},
    .takes_any_rows = true,
    .blends = true,
    .is_automatic = true,
};
