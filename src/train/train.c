#include "train/train.h"

#include "blend/blend.h"
#include "model/changes.h"
#include "refit/refit.h"
#include "refit/sample.h"
#include "train/check.h"
#include "train/head_start.h"
#include "train/judging.h"
#include "train/tuning.h"
#include "transfer/align.h"

#include <math.h>

/* LIBSVM's nu of 0.5 would flag half of the normal rows. */
static const double USUAL_OUTLIER_SHARE = 0.05;

static bool leave_out_weightless_classes(Run *run, Arena *arena, Request *request) {
    const Settings *settings = request->settings;
    bool any = false;
    for (size_t i = 0; i < settings->weights.count; i++)
        any |= settings->weights.items[i].value == 0;
    if (!any || !request->data->labels || settings->type != SVM_C_SVC)
        return true;
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    double *weights = arena_buffer(arena, request->data->count, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    for (size_t r = 0; r < data->count; r++) {
        bool is_out = fabs(data->labels[r]) <= INT32_MAX && class_weight(settings, (int32_t)data->labels[r]) == 0;
        weights[r] = is_out ? 0 : dataset_weight(data, r);
    }
    data->weights = weights;
    request->data = data;
    return true;
}

bool prepare_request(Run *run, Arena *arena, Request *request) {
    if (!request_suit_type(run, arena, request) || !leave_out_weightless_classes(run, arena, request))
        return false;
    Arena scratch = {0};
    Request aligned = *request;
    bool ok =
        (method_of(request)->ignores_columns || align_columns(run, &scratch, &aligned)) && check_request(run, &aligned);
    arena_free(&scratch);
    return ok;
}

/* What the user asked, with the defaults that depend on the method and the type. */
static Settings settings_in_effect(const Request *request) {
    Settings settings = *request->settings;
    settings.tune |= settings.cost_grid || settings.gamma_grid || method_of(request)->is_automatic;
    settings.blend = blend_of(request);
    if (method_of(request) == &METHOD_AUTO_ONE_CLASS && !settings.given[OPTION_NU])
        settings.nu = USUAL_OUTLIER_SHARE;
    settings.probability |= method_of(request) == &METHOD_AUTO;
    if (settings.type != SVM_C_SVC) { /* as in LIBSVM, class weights are for C-SVC alone */
        settings.weights.count = 0;
        settings.balanced = 0;
    }
    return settings;
}

static void report_sources(Run *run, const Request *request, const Plan *plan) {
    if (method_of(request)->report)
        method_of(request)->report(run, request, plan);
    for (size_t s = 0; s < plan->provenance.n_sources; s++) {
        const SourceRecord *record = &plan->provenance.sources[s];
        if (record->outcome >= SOURCE_NO_VECTORS && record->outcome <= SOURCE_NO_SKILL)
            run_say(run, ACCGEN_EVENT_WARNING, "source %s is skipped: %s", record->name,
                    outcome_reason(record->outcome));
    }
}

static void report_changes(Run *run, const Model *model) {
    if (model->provenance.changes && model->n_classes > 1)
        run_say(run, ACCGEN_EVENT_NOTE, "%s", describe_changes(model).text);
    if (schema_has_scores(model->schema))
        run_say(run, ACCGEN_EVENT_NOTE, "%s", describe_scores(model).text);
}

static const Contribution *list_contributions(Arena *arena, const Request *request, const Provenance *provenance) {
    Contribution *list = arena_array(arena, provenance->n_sources, sizeof *list);
    for (size_t s = 0; list && s < provenance->n_sources; s++) {
        const Source *source = &request->sources[s];
        Row *rows = outcome_is_use(provenance->sources[s].outcome)
                        ? arena_buffer(arena, source->n_vectors, sizeof *rows)
                        : NULL;
        if (rows)
            list[s] = (Contribution){source_list_rows(source, rows), rows, source->holders,
                                     source->blend >= request->settings->blend ? source->suggested.scaling : NULL};
    }
    return list;
}

static bool finish_model(Run *run, Arena *arena, const Request *request, Round round, const Plan *plan, Model *model) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    if (!request->in_fold && plan_is_svm(plan) && (!settings->tune || settings->given[OPTION_GAMMA]))
        check_gamma(run, plan, model);
    /* That is how a user asks auto for a classifier that svm-predict can read. */
    bool keeps_one_term = method == &METHOD_AUTO && method_option(method, settings, AUTO_SVM_SHARE) == 1;
    Blending blending = {plan,
                         list_contributions(arena, request, &model->provenance),
                         settings->blend,
                         .most_vectors = settings->max_vectors ? settings->max_vectors : SIZE_MAX,
                         .most_carried = method->is_automatic && !round.n_sampled ? settings->carry : SIZE_MAX,
                         .n_means = settings->sample_of && plan->kernel.kind == KERNEL_RBF
                                        ? means_per_pair(settings->sample_of, plan->n_own_classes)
                                        : 0,
                         .n_sampled = round.n_sampled,
                         .may_add_term = method->is_automatic && !keeps_one_term};
    return run_granted(run, arena) && blend_finish(run, &blending, !request->in_fold, model) &&
           (!method->complete || method->complete(run, request, model));
}

/* A source that is mixed in whole must be linear too, for the model to have weights. */
static bool check_weights(Run *run, const Request *request, const Plan *plan) {
    for (size_t s = 0; request->settings->vectors_are_weights && plan->finish && s < plan->provenance.n_sources; s++) {
        const Source *source = &request->sources[s];
        const SourceRecord *record = &plan->provenance.sources[s];
        bool is_carried = false;
        for (size_t c = 0; c < plan->classes.count; c++)
            is_carried |= record->gave[c] > 0;
        if (outcome_is_use(record->outcome) && !is_carried &&
            !(source->suggested.is_linear && scaling_is_affine(&plan->scaling)) &&
            !(source->suggested.is_whole && source_shares_space(source, KERNEL_LINEAR, &plan->scaling)))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                            "the model would have no weights: source %s becomes a part of it, and is not linear in the "
                            "same features",
                            source->name);
    }
    return true;
}

static Model *tune_and_fit(Run *run, Arena *arena, Request request, Round round, const Dataset *data, Plan *plan) {
    const Settings *settings = request.settings;
    const Method *method = method_of(&request);
    if (!check_weights(run, &request, plan) || (settings->tune && plan_is_svm(plan) && !tune_plan(run, &request, plan)))
        return NULL;
    if (settings->tune && plan->targets && !settings->given[OPTION_TOLERANCE]) /* in the values' own units */
        plan->tolerance *= plan_spread(plan);
    FitTask task = {settings, request.progress};
    if (settings->starts_from_sources && plan->kernel.kind != KERNEL_PRECOMPUTED)
        task.margins = head_start_find(run, arena, &request, plan);
    Plan whole = *plan;
    if (!run_ok(run) || (round.n_sampled && !gathered_join(run, arena, data, round, &whole, &task)))
        return NULL;
    Model *model = method->fit ? method->fit(run, arena, &request, &whole, &task) : fit_model(run, &whole, &task);
    if (model)
        finish_model(run, arena, &request, round, &whole, model);
    return model_unless_failed(run, model);
}

bool prepare_folds(Run *run, Arena *arena, Request *request) {
    if (!prepare_request(run, arena, request) || !was_read_through_sources(request->data))
        return run_ok(run);
    Settings settings = settings_in_effect(request);
    Request whole = *request;
    whole.settings = &settings;
    Judging judging;
    Plan plan;
    run_mute(run);
    if (judging_open(run, arena, &whole, 0, &judging) && judging_plan(run, arena, &judging, &plan))
        request->data = judging.read;
    run_unmute(run);
    return run_ok(run);
}

Model *train_round(Run *run, const Request *given, Round round) {
    Settings settings = settings_in_effect(given);
    Request request = *given;
    request.settings = &settings;
    Arena arena = {0};
    Judging judging;
    Plan plan;
    Model *model = NULL;
    bool ok = judging_open(run, &arena, &request, round.n_sampled, &judging);
    while (ok && !model && judging_plan(run, &arena, &judging, &plan)) {
        report_sources(run, &judging.request, &plan);
        ok = (model = tune_and_fit(run, &arena, judging.request, round, judging.data, &plan)) != NULL;
        /* Some methods find only in the fit that a source adds nothing, and a table has its columns by then. */
        if (ok && model->schema && !request.in_fold && judging_set_aside(&judging, &model->provenance)) {
            model_free(model);
            model = NULL;
        }
    }
    if (model && !request.in_fold)
        report_changes(run, model);
    arena_free(&arena);
    return model;
}

/* Settings that ask for an SVM get one. The refit takes all rows as independent. */
static bool may_sample(const Request *request) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    return (method == &METHOD_AUTO || method == &METHOD_AUTO_REGRESSION) && settings->kernel == KERNEL_RBF &&
           !settings->given[OPTION_COST] && !settings->given[OPTION_EPSILON] && !settings->cost_grid &&
           !settings->sample_of && isnan(method_option(&METHOD_AUTO, settings, AUTO_SVM_SHARE)) &&
           !request->data->keys[KEY_GROUP].of_row;
}

Model *train_model(Run *run, const Request *request) {
    Arena arena = {0};
    Dataset sample = *request->data;
    Settings settings = *request->settings;
    Request first = *request;
    bool ok = !may_sample(request) || sample_large_table(run, &arena, request->data, &sample);
    bool refits = sample.count < request->data->count;
    if (refits) {
        for (size_t r = 0; r < request->data->count; r++)
            settings.sample_of += dataset_weight(request->data, r) > 0;
        first.settings = &settings;
        first.data = &sample;
        first.progress /= 2;
    }
    Model *model = ok ? train_round(run, &first, (Round){0}) : NULL;
    if (model && refits)
        refit_model(run, &sample, (AllRows){request->data}, settings.max_vectors, first.progress, model);
    arena_free(&arena);
    return model_unless_failed(run, model);
}
