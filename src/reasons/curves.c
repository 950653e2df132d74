#include "reasons/curves.h"

enum { MOST_RECORDED_COLUMNS = 100, MOST_RECORDED_CLASSES = 10 };

void curve_points(Arena *arena, const BackgroundColumn *column, CurvePoints *curve) {
    const State *last = &column->states[larger_size(1, column->n_states) - 1];
    size_t n_plain = column->n_states - (column->n_states > 0 && last->text && !*last->text),
           most = MOST_CURVE_POINTS - 1;
    curve->count = 0;
    if (n_plain > 0 && column->states->text)
        for (; curve->count < smaller_size(n_plain, most); curve->count++)
            curve->points[curve->count] = column->states[curve->count];
    else if (n_plain > 0 && column->greatest > column->least)
        for (size_t count = n_plain == 2 ? 2 : most; curve->count < count; curve->count++)
            curve->points[curve->count] = state_of_number(
                arena, column,
                column->least + (column->greatest - column->least) * (double)curve->count / (double)(count - 1));
    else if (n_plain > 0)
        curve->points[curve->count++] = *column->states;
    if (n_plain > 0 && n_plain < column->n_states)
        curve->points[curve->count++] = *last;
}

bool curves_are_few(const Model *model) {
    return !explainer_objection(model) && model_columns(model) <= MOST_RECORDED_COLUMNS &&
           model->n_classes <= MOST_RECORDED_CLASSES;
}

bool curves_record_earlier(Run *run, const Model *earlier, double factor, Model *model) {
    Arena arena = {0};
    Explainer explainer;
    size_t count = 0;
    bool ok = terms_have_factors(earlier) && explainer_open(run, &arena, model, earlier, &explainer);
    double *effects = ok ? arena_buffer(&model->arena, explainer.background.count * MOST_CURVE_POINTS,
                                        explainer.n_outputs * sizeof *effects)
                         : NULL;
    for (size_t place = 0; effects && place < explainer.background.count; place++) {
        CurvePoints curve;
        curve_points(&arena, &explainer.background.columns[place], &curve);
        for (size_t i = 0; run_granted(run, &arena) && i < curve.count; i++, count += explainer.n_outputs)
            explainer_effect(run, &explainer, place, &curve.points[i], effects + count);
    }
    for (size_t i = 0; run_ok(run) && i < count; i++)
        effects[i] = isfinite(factor * effects[i]) ? factor * effects[i] : 0;
    model->provenance.earlier_effects = count > 0 ? effects : NULL;
    model->provenance.n_earlier_effects = count;
    arena_free(&arena);
    return run_granted(run, &model->arena) && run_ok(run);
}

const size_t *curves_find_earlier(Arena *arena, const Explainer *explainer) {
    const Provenance *provenance = &explainer->model->provenance;
    size_t count = explainer->background.count;
    size_t *starts = provenance->earlier_effects ? arena_array(arena, count + 1, sizeof *starts) : NULL;
    for (size_t place = 0; starts && place < count; place++) {
        CurvePoints curve;
        curve_points(arena, &explainer->background.columns[place], &curve);
        starts[place + 1] = starts[place] + curve.count * explainer->n_outputs;
    }
    return starts && starts[count] == provenance->n_earlier_effects ? starts : NULL;
}
