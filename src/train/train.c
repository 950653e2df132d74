#include "train/train.h"

#include "blend/blend.h"
#include "model/changes.h"
#include "model/class_order.h"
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
    settings.probability |= method_judges_classes(method_of(request)) && type_is_classifier(settings.type);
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

static Blending blending_of(Arena *arena, const Request *request, Round round, const Plan *plan,
                            const Provenance *provenance) {
    const Settings *settings = request->settings;
    return (Blending){plan, list_contributions(arena, request, provenance), settings->blend,
                      .most_vectors = settings->max_vectors ? settings->max_vectors : SIZE_MAX,
                      .n_sampled = round.n_sampled};
}

static bool finish_model(Run *run, Arena *arena, const Request *request, Round round, const Plan *plan, Model *model) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    if (!request->in_fold && (!settings->tune || settings->given[OPTION_GAMMA]))
        check_gamma(run, plan, model);
    Blending blending = blending_of(arena, request, round, plan, &model->provenance);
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
    if (!check_weights(run, &request, plan) || (settings->tune && !tune_plan(run, &request, plan)))
        return NULL;
    if (settings->tune && plan->targets && !settings->given[OPTION_TOLERANCE]) /* in the values' own units */
        plan->tolerance *= plan_spread(plan);
    FitTask task = {settings, request.progress};
    if (settings->starts_from_sources && plan->kernel.kind != KERNEL_PRECOMPUTED)
        task.margins = head_start_find(run, arena, &request, plan);
    Plan whole = *plan;
    if (!run_ok(run) || (round.n_sampled && !gathered_join(run, arena, data, round, &whole, &task)))
        return NULL;
    Model *model = fit_model(run, &whole, &task);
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

static void restore_class_order(Run *run, Arena *arena, Dataset data, ClassOrder order, Model *model) {
    Classes classes;
    data.class_order = order;
    if (classes_group(run, arena, &data, &classes, &(size_t *){NULL}))
        model_order_classes(run, classes.labels, classes.count, model);
}

/* auto draws its samples and folds class by class. So that it does not matter which class comes first in the data, they
 * are learnt in sorted order. */
Model *train_round(Run *run, const Request *given, Round round) {
    Settings settings = settings_in_effect(given);
    Request request = *given;
    Dataset data = *given->data;
    request.settings = &settings;
    request.data = &data;
    data.class_order = method_of(&request)->learn ? CLASSES_SORTED : data.class_order;
    Arena arena = {0};
    Judging judging;
    Plan plan;
    Model *model = NULL;
    bool ok = judging_open(run, &arena, &request, round.n_sampled, &judging);
    while (ok && !model && judging_plan(run, &arena, &judging, &plan)) {
        report_sources(run, &judging.request, &plan);
        const Method *method = method_of(&request);
        Blending blending = blending_of(&arena, &judging.request, round, &plan, &plan.provenance);
        model = !run_granted(run, &arena) ? NULL
                : method->learn           ? method->learn(run, &judging.request, &blending)
                                          : tune_and_fit(run, &arena, judging.request, round, judging.data, &plan);
        ok = model != NULL;
        /* Some methods find only in the fit that a source adds nothing, and a table has its columns by then. */
        if (ok && (method->learn || (model->schema && !request.in_fold)) &&
            judging_set_aside(&judging, &model->provenance)) {
            model_free(model);
            model = NULL;
        }
    }
    if (model && model->has_class_functions)
        restore_class_order(run, &arena, *judging.request.data, given->data->class_order, model);
    if (model && run_ok(run) && !request.in_fold)
        report_changes(run, model);
    arena_free(&arena);
    return model_unless_failed(run, model);
}

/* A limit on the vectors chooses the basis. Only a model without it can show what that costs. */
static Model *learn_within_limit(Run *run, const Request *request) {
    Settings unlimited = *request->settings;
    Request free = *request;
    size_t most = unlimited.max_vectors;
    unlimited.max_vectors = 0;
    free.settings = &unlimited;
    Model *whole = train_round(run, &free, (Round){0});
    if (!whole || most == 0 || model_vectors(whole) <= most)
        return whole;
    free = *request;
    free.progress = 0;
    run_mute(run);
    Model *model = train_round(run, &free, (Round){0});
    run_unmute(run);
    if (model && !request->in_fold)
        measure_reduction(run, request->data, whole, model);
    model_free(whole);
    return model_unless_failed(run, model);
}

Model *train_model(Run *run, const Request *request) {
    if (!method_of(request)->learn)
        return train_round(run, request, (Round){0});
    Arena arena = {0};
    Dataset sample = *request->data;
    LargeTable table = {.data = request->data};
    Request held = *request;
    bool ok =
        request->table || sample_dataset(run, &arena, request->data, request->settings->seed, &sample, &table.shares);
    held.data = &sample;
    held.table = table.shares ? &table : request->table;
    Model *model = ok ? learn_within_limit(run, &held) : NULL;
    arena_free(&arena);
    return model;
}
