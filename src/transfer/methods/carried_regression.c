/* carried, for a regression. A point's value is the source's own, in the data's units and at the data's level. */
#include "base/dense.h"
#include "transfer/guide/points.h"
#include "transfer/methods/registry.h"

/* Beside a row of the data, and for the leading source. */
static const double WEIGHT_OF_POINTS = 0.3;

static bool add_points(Run *run, Arena *arena, const Training *training, const Mix *mix, const CarriedPoints *points,
                       Plan *plan) {
    const Plan own = *plan;
    const Examples *all = &points->examples;
    Lines of_sample, of_points;
    if (!lines_new(run, arena, 1, training->sample.count, &of_sample) ||
        !lines_new(run, arena, 1, all->count, &of_points) ||
        !mix_add_values(run, mix, training->sample.rows, &of_sample) ||
        !mix_add_values(run, mix, all->rows, &of_points) || !plan_clear(run, arena, own.count + all->count, plan))
        return false;
    double shift = (dense_sum(training->sample.targets, of_sample.width) - dense_sum(*of_sample.at, of_sample.width)) /
                   (double)of_sample.width;
    double weight =
        WEIGHT_OF_POINTS * dense_sum(own.weights, own.count) / (double)own.count / mix->parts->support->share;
    for (size_t row = 0; row < own.count; row++)
        plan_append(plan, 0, plan_row(&own, row));
    for (size_t p = 0; p < mix->count; p++) {
        for (size_t r = points->starts[p]; r < points->starts[p + 1]; r++) {
            double value = training->units.level + training->units.spread * (of_points.at[0][r] + shift);
            plan_append(
                plan, 0,
                (PlanRow){all->rows[r], weight * mix->parts[p].support->share, value, points->sources[r], SIZE_MAX});
        }
        plan->provenance.sources[mix->parts[p].number].gave[0] = points->starts[p + 1] - points->starts[p];
    }
    return true;
}

static bool select_rows(Run *run, Arena *arena, const Request *request, Plan *plan) {
    Request with_rows = *request;
    Source *sources = arena_copy(arena, request->sources, request->n_sources, sizeof *sources);
    if (!run_granted(run, arena) || request->n_sources == 0)
        return run_ok(run);
    for (Source *source = sources; source < sources + request->n_sources; source++)
        source->flaw = source->flaw == SOURCE_USED && source->points.count == 0 ? SOURCE_NO_ROWS : source->flaw;
    with_rows.sources = sources;
    Training training;
    const Support *support;
    Mix mix;
    CarriedPoints points;
    run_mute(run); /* the SVR takes the values as they are */
    bool ok = training_of_plan(run, arena, plan, request->data, NULL, request->settings->seed, &training);
    run_unmute(run);
    return ok && (support = support_weigh(run, arena, &with_rows, plan, &training)) &&
           mix_form(run, arena, &with_rows, plan, &training, support, &mix) &&
           (mix.count == 0 || (points_carry(run, arena, &with_rows, plan, &mix, &points) &&
                               add_points(run, arena, &training, &mix, &points, plan)));
}

const Method METHOD_CARRIED_REGRESSION = {.name = "carried",
                                          .select = select_rows,
                                          .report = report_weights,
                                          .is_automatic = true,
                                          .takes_any_rows = true,
                                          .blends = true};
