#include "blend/blend.h"

#include "base/ranking.h"
#include "blend/move_to_means.h"
#include "blend/rare_values.h"
#include "model/changes.h"
#include "model/file/model_file.h"
#include "model/reference.h"
#include "predict/predict.h"
#include "predict/predictor.h"

#include <math.h>

enum { MOST_COMPARED_ROWS = 4000 };

bool blend_hide_rarities(Run *run, Arena *arena, Blending *blending, Plan *plan, Rarities *rare, Model *model) {
    size_t n_sources = model->provenance.n_sources;
    *plan = *blending->plan;
    *rare = (Rarities){0};
    model->provenance.blend = blending->least > 1 ? blending->least : 0;
    if (blending->least < 2)
        return true;
    Contribution *sources = arena_copy(arena, blending->sources, n_sources, sizeof *sources);
    if (!rarities_find(run, arena, blending, model, rare))
        return false;
    plan->rows = rarities_hide(arena, rare, plan->rows, plan->count);
    rarities_hide_in_scaling(arena, rare, &plan->scaling);
    for (Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        if (!term->is_scaled || !term->scaling.ramps)
            term->vectors = rarities_hide(arena, rare, term->vectors, term->count);
        rarities_hide_in_scaling(arena, rare, &term->scaling);
    }
    for (size_t s = 0; sources && s < n_sources; s++)
        sources[s].rows = rarities_hide(arena, rare, sources[s].rows, sources[s].count);
    blending->plan = plan;
    blending->sources = sources;
    return run_granted(run, arena);
}

/* One class's boundary leaves nu of the rows outside. */
static bool fit_boundary(Run *run, Arena *arena, const Plan *plan, Model *model) {
    size_t count = plan->count;
    double *values = arena_array(arena, count, sizeof *values);
    Ranked *rising = arena_buffer(arena, count, sizeof *rising);
    if (!run_granted(run, arena) || !model_add_values(run, model, plan->rows, count, 1, values))
        return false;
    for (size_t row = 0; row < count; row++)
        rising[row] = (Ranked){-values[row], row};
    ranking_sort(rising, count);
    double place = plan->nu * (double)(count - 1); /* between two rows, so that it is not one row's value */
    *model->rho -= (rising[(size_t)place].key + rising[smaller_size((size_t)place + 1, count - 1)].key) / 2;
    return true;
}

bool measure_reduction(Run *run, const Dataset *data, const Model *original, Model *model) {
    Arena arena = {0};
    Dataset sample;
    double *before = arena_buffer(&arena, 2, MOST_COMPARED_ROWS * sizeof *before), *after = before + MOST_COMPARED_ROWS;
    const Model *view = model_view(&arena, model);
    bool ok = run_granted(run, &arena) && dataset_sample(run, &arena, data, MOST_COMPARED_ROWS, 0, &sample) &&
              model_predict(run, original, &sample, (Predictions){before}, 0) &&
              model_predict(run, view, &sample, (Predictions){after}, 0);
    bool is_regression = type_is_regression((int)model->type);
    double sum = 0;
    for (size_t r = 0; ok && r < sample.count; r++)
        sum += (is_regression ? pow(after[r] - before[r], 2) : 100 * (after[r] != before[r])) / (double)sample.count;
    model->provenance.reduction = (Reduction){model_vectors(original), is_regression ? sqrt(sum) : sum};
    if (ok)
        run_say(run, ACCGEN_EVENT_NOTE, "%s", describe_reduction(model).text);
    arena_free(&arena);
    return ok;
}

bool blend_profile(Run *run, Arena *arena, const Blending *blending, Model *model) {
    const Plan *plan = blending->plan;
    Row *rows = arena_buffer(arena, plan->count, sizeof *rows);
    if (!run_granted(run, arena))
        return false;
    size_t count = 0, first_kept = plan->classes.starts[plan->n_own_classes];
    /* No row of a kept class is the data's own, yet the model expects such rows. */
    for (size_t row = 0; row < plan->count; row++)
        if (row >= first_kept ||
            (plan->source_of[row] == OWN_ROW && (!blending->n_sampled || plan->origins[row] < blending->n_sampled)))
            rows[count++] = plan->rows[row];
    model->profile = (Profile){0};
    return plan->kernel.kind == KERNEL_PRECOMPUTED ||
           (blending->least > 1 && count < larger_size(3, blending->least)) ||
           reference_measure(run, &model->arena, model, rows, count, &model->profile);
}

bool check_size(Run *run, const Blending *blending, const Model *model) {
    return model_vectors(model) <= blending->most_vectors ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "the model needs %zu vectors for the weights of its scores; raise --max-vectors",
                    model_vectors(model));
}

static bool check_result(Run *run, const Blending *blending, const Model *original, const Model *model) {
    if (model_vectors(model) == 0 && model_vectors(original) > 0)
        run_say(run, ACCGEN_EVENT_WARNING,
                "the rows are too few or too alike to hide among each other, so the model is a constant; --blend 0 "
                "keeps them");
    return check_size(run, blending, model);
}

static bool change_function(Run *run, Arena *arena, const Blending *blending, const Model *original, Model *model) {
    if (model->n_classes > 1 && !move_to_means(run, arena, blending, original, model))
        return false;
    bool has_changed = blending->least > 1 || model->rho != original->rho;
    return !has_changed || (model_take_copies(run, model) && check_result(run, blending, original, model) &&
                            (model->type != SVM_ONE_CLASS || blending->plan->nu == 0 ||
                             fit_boundary(run, arena, blending->plan, model)));
}

bool blend_finish(Run *run, const Blending *blending, bool is_kept, Model *model) {
    Arena arena = {0};
    Blending hidden = *blending;
    Plan plan;
    Rarities rare;
    const Model *original = model_view(&arena, model);
    Dataset fitted = {.count = blending->plan->count, .rows = blending->plan->rows};
    bool ok = run_granted(run, &arena) && blend_hide_rarities(run, &arena, &hidden, &plan, &rare, model) &&
              change_function(run, &arena, &hidden, original, model);
    if (ok && is_kept)
        ok = (model_vectors(original) <= blending->most_vectors || measure_reduction(run, &fitted, original, model)) &&
             blend_profile(run, &arena, &hidden, model) && blend_layout(run, &arena, &hidden, &rare, model);
    arena_free(&arena);
    return ok;
}

/* ---- A model without its data ---- */

static bool plan_of_vectors(Run *run, Arena *arena, const Model *model, Plan *plan) {
    *plan = (Plan){.type = model->type,
                   .classes = {model->n_classes},
                   .n_own_classes = model->n_classes,
                   .scaling = model->terms->scaling,
                   .kernel = model->terms->kernel,
                   .provenance = model->provenance};
    plan->provenance.features = model_features(model);
    if (!plan_clear(run, arena, model_vectors(model), plan))
        return false;
    for (size_t c = 0; c < model->n_classes; c++)
        for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
            for (size_t v = term->starts[c]; v < term->starts[c + 1]; v++)
                if (!term->vectors[v].nature.is_weights && !term->is_grid)
                    plan_append(plan, c, (PlanRow){term->vectors[v], 1, 0, OWN_ROW, SIZE_MAX});
    return true;
}

/* Without its data, auto's model cannot be fitted on another basis. It is imitated pair by pair, as an SVM is. */
static bool take_pairs(Run *run, Model *model) {
    const Model *pairs = model_in_pairs(&model->arena, model);
    if (!pairs)
        return run_out_of_memory(run);
    model->has_class_functions = false;
    model->uncertainty = NULL; /* it rests on the profile, which is made anew */
    model->provenance.earlier_effects = NULL;
    model->terms = pairs->terms;
    model->rho = pairs->rho;
    model->sigmoid_a = pairs->sigmoid_a;
    model->sigmoid_b = pairs->sigmoid_b;
    for (Term *term = model->terms; term < model->terms + model->n_terms; term++)
        term->variance = 0;
    return true;
}

Model *blend_copy(Run *run, const Model *model, size_t least, size_t most_vectors) {
    if (model->terms->kernel.kind == KERNEL_PRECOMPUTED) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "means need the rows' features, which a precomputed kernel lacks");
        return NULL;
    }
    Arena arena = {0};
    Output *bytes = output_in_memory(run);
    Model *copy =
        bytes && model_write(run, model, bytes) ? model_read_memory(run, bytes->memory, bytes->n_written) : NULL;
    output_free(bytes);
    Plan plan;
    const Contribution *none = arena_array(&arena, model->provenance.n_sources, sizeof *none);
    bool is_ready =
        copy && !model_is_svm(copy) && copy->provenance.blend >= least && model_vectors(copy) <= most_vectors;
    if (copy && !is_ready && take_pairs(run, copy) && plan_of_vectors(run, &arena, copy, &plan) && plan.count > 0)
        blend_finish(run, &(Blending){&plan, none, least, most_vectors}, true, copy);
    arena_free(&arena);
    return model_unless_failed(run, copy);
}
