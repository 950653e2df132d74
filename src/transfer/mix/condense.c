#include "transfer/mix/condense.h"

#include "base/random.h"
#include "blend/blend.h"
#include "data/row_set.h"
#include "fit/fit.h"
#include "predict/predictor.h"
#include "tune/search.h"

/* The values have no noise, so the tube is narrow. It is in units of their spread. */
static const double TUBE = 0.01;

/* The data's own rows get up to half of the budget, as that is where the model will be used. */
static bool draw_rows(Arena *arena, const Request *request, const Plan *plan, const double *mix, Dataset *data) {
    size_t budget = request->settings->carry, most = plan->count;
    for (size_t s = 0; s < request->n_sources; s++)
        most += mix[s] != 0 ? request->sources[s].n_vectors : 0;
    Row *candidates = arena_buffer(arena, most, sizeof *candidates);
    size_t *order = arena_buffer(arena, most, sizeof *order), count = 0, n_own = smaller_size(plan->count, budget / 2);
    data->rows = arena_buffer(arena, smaller_size(budget, most), sizeof(Row));
    data->labels = arena_array(arena, smaller_size(budget, most), sizeof(double));
    const Ranked *sorted = sources_by_content(arena, request->sources, request->n_sources);
    RowSet seen = row_set_new(arena, most);
    if (arena->failed)
        return false;
    Random random = random_stream(request->settings->seed, STREAM_CARRY, 0);
    for (; count < n_own; count++)
        candidates[count] = plan->rows[random_stratified(&random, count, n_own, plan->count)];
    for (const Ranked *next = sorted; next < sorted + request->n_sources; next++)
        count += mix[next->index] != 0 ? source_list_rows(&request->sources[next->index], candidates + count) : 0;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(&random, order + n_own, count - n_own);
    for (size_t i = 0; i < count && data->count < budget; i++)
        if (row_set_add(&seen, &candidates[order[i]], 0))
            data->rows[data->count++] = candidates[order[i]];
    return true;
}

static Model *fit_to_values(Run *run, Arena *arena, const Dataset *data, const Settings *given,
                            const Scaling *scaling) {
    Settings settings = {.type = SVM_EPSILON_SVR,
                         .kernel = KERNEL_RBF,
                         .gamma = 1,
                         .cost = 1,
                         .shrinking = 1,
                         .cache = given->cache,
                         .seed = given->seed,
                         .blend = given->blend};
    Plan plan;
    if (!plan_rows(run, arena, data, &settings, &plan))
        return NULL;
    plan.scaling = *scaling;
    if (!plan_scale(run, arena, data, &settings, &plan) ||
        (settings.blend > 1 && !blend_prepare(run, arena, data, &settings, &plan)))
        return NULL;
    plan.tube = TUBE * plan_spread(&plan);
    plan.tolerance = plan.tube / 10;
    if (!search_settings(run, &(SearchTask){.frees_cost = true, .frees_gamma = true}, &settings, &plan))
        return NULL;
    FitTask task = {&settings, .is_hidden = true};
    return settings.blend > 1 ? blend_fit(run, arena, &plan, task) : fit_model(run, &plan, &task);
}

bool condense_sources(Run *run, Arena *arena, const Request *request, const Plan *plan, const double *mix,
                      Model *condensed) {
    Dataset data = {.schema = plan->schema, .has_no_classes = true};
    if (!draw_rows(arena, request, plan, mix, &data))
        return run_out_of_memory(run);
    for (size_t s = 0; s < request->n_sources && run_ok(run); s++)
        if (mix[s] != 0)
            source_add_values(run, &request->sources[s], data.rows, data.count, mix[s], data.labels);
    Model *model = run_ok(run) ? fit_to_values(run, arena, &data, request->settings, &plan->scaling) : NULL;
    if (!model)
        return false;
    *condensed = *model;
    condensed->terms->origins = NULL;
    arena_adopt(arena, &condensed->arena); /* it has made no predictor */
    return true;
}
