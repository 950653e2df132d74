/* auto: one function for each class, or one for a value, on a basis that holds no row. The sources that the labels
 * support guide it. */
#include "transfer/carry/source_rows.h"
#include "transfer/guide/learner.h"
#include "transfer/methods/registry.h"

static bool weigh_sources(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Training training;
    run_mute(run);
    bool ok = request->n_sources == 0 ||
              training_of_plan(run, arena, plan, request->data, request->table ? request->table->shares : NULL,
                               request->settings->seed, &training);
    run_unmute(run);
    return ok && (request->n_sources == 0 || (plan->context = support_weigh(run, arena, request, plan, &training)));
}

/* A source that must give its classes guides them, whatever the labels say of its other ones. */
static void take_for_classes(const Request *request, const Plan *plan, Support *support) {
    for (size_t s = 0; s < request->n_sources; s++) {
        const Source *source = &request->sources[s];
        for (size_t c = 0; source->flaw == SOURCE_USED && support[s].share == 0 && c < source->n_classes; c++) {
            size_t found =
                class_with_label(plan->classes.labels, plan->classes.count, source_label(source, request->settings, c));
            if (found == NO_CLASS || found < plan->n_own_classes)
                continue;
            plan->provenance.sources[s].outcome = SOURCE_KEPT;
            support[s].share = 1e-6;
            support[s].is_trusted = true;
        }
    }
}

static bool select_sources(Run *run, Arena *arena, const Request *request, Plan *plan) {
    if (!weigh_sources(run, arena, request, plan) || plan->targets || request->n_sources == 0)
        return run_ok(run);
    if (!keep_classes_of_used(run, arena, request, false, plan))
        return false;
    if (request->settings->keep)
        take_for_classes(request, plan, (Support *)plan->context);
    return true;
}

static Model *learn(Run *run, const Request *request, const Blending *blending) {
    return learn_model(run, request, blending, blending->plan->context, false);
}

const Method METHOD_AUTO = {
    .name = "auto",
    .select = select_sources,
    .learn = learn,
    .report = report_weights,
    .options = {[AUTO_SVM_SHARE] = {"svm_share", OWN_SHARE, 0, "auto: 1 gives the method carried in its place"}},
    .blends = true,
    .is_automatic = true,
};

/* Guesses are no evidence, so every source stays. */
static bool take_all_sources(Run *run, Arena *arena, const Request *request, Plan *plan) {
    if (!weigh_sources(run, arena, request, plan))
        return false;
    for (size_t s = 0; s < request->n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        record->evidence = NAN;
        if (request->sources[s].flaw == SOURCE_USED)
            record->outcome = request->sources[s].trusted ? SOURCE_TRUSTED : SOURCE_UNCONFIRMED;
    }
    return keep_classes_of_used(run, arena, request, false, plan);
}

static Model *learn_guesses(Run *run, const Request *request, const Blending *blending) {
    return learn_model(run, request, blending, blending->plan->context, true);
}

const Method METHOD_GUESSED = {.name = "adapt", .select = take_all_sources, .learn = learn_guesses, .blends = true};

/* The guesses came from the sources, so those fit them better than they fit the truth. Here they guide only if a class
 * has no guess. */
static bool take_sources_for_classes(Run *run, Arena *arena, const Request *request, Plan *plan) {
    bool ok = take_all_sources(run, arena, request, plan);
    for (size_t s = 0; ok && plan->classes.count == plan->n_own_classes && s < request->n_sources; s++)
        ((Support *)plan->context)[s].share = 0;
    return ok;
}

const Method METHOD_GUESSED_ALONE = {
    .name = "adapt", .select = take_sources_for_classes, .learn = learn_guesses, .blends = true};
