#include "report/cases.h"

#include "data/translation.h"
#include "predict/confidence.h"
#include "predict/forecasts.h"
#include "predict/open_classes.h"
#include "predict/threshold.h"

#include <math.h>

static size_t class_number(const Names *classes, double label) {
    size_t c = 0;
    while (c < classes->count && classes->items[c].label != label)
        c++;
    return c;
}

/* Of two classes, the event comes second. A one-class model's event is an outlier. */
static bool list_classes(Run *run, Arena *arena, const Model *model, const char *positive, Names *classes) {
    size_t event = event_class(run, model, positive);
    if (event == NO_CLASS)
        return false;
    for (size_t c = 0; c < model->n_classes; c++) {
        int32_t label = model->labels[event == 0 ? 1 - c : c];
        names_add(classes, arena, label,
                  model->type != SVM_ONE_CLASS ? spell(&model->names, label).text
                  : label > 0                  ? "normal"
                                               : "outlier");
    }
    return run_granted(run, arena);
}

static bool take_labelled(Run *run, Arena *arena, const Dataset *data, bool has_classes, Answered *answered) {
    Names *classes = &answered->classes;
    size_t n_known = classes->count;
    bool varies = false, knows_any = false;
    answered->rows = arena_buffer(arena, data->count, sizeof(size_t));
    for (size_t r = 0; answered->rows && data->labels && r < data->count; r++) {
        double label = data->labels[r];
        if (isnan(label))
            continue;
        answered->rows[answered->cases.count++] = r;
        varies |= label != data->labels[*answered->rows];
        knows_any |= class_number(classes, label) < n_known;
        if (!has_classes || class_number(classes, label) < classes->count)
            continue;
        if (label != floor(label) || fabs(label) > INT32_MAX || classes->count == MAX_CLASSES)
            return dataset_reject(run, data, r, "the label %g is no class", label);
        if (!names_add(classes, arena, (int32_t)label, spell(&data->names, (int32_t)label).text))
            break;
    }
    if (!run_granted(run, arena))
        return false;
    if (answered->cases.count == 0)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "%s has no labels, and a model is assessed against those; 'accgen check' needs none",
                        dataset_name(data));
    if (has_classes && !knows_any)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "%s has none of the model's classes, such as '%.60s'; --relabel renames its own",
                        dataset_name(data), classes->items->text);
    return varies || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                              "%s has only one %s, which cannot show how well the model tells rows apart",
                              dataset_name(data), has_classes ? "class" : "value");
}

static Case case_of(const Model *model, const Names *classes, double truth, Predictions row) {
    if (classes->count == 0)
        return (Case){truth, *row.labels};
    Case result = {(double)class_number(classes, truth), (double)class_number(classes, *row.labels), NAN, NAN, NAN};
    size_t event = model->n_classes == 2 && model->labels[1] == classes->items[1].label;
    result.came_true = classes->count == 2 ? result.truth == 1 : result.truth == result.answer;
    if (row.probabilities && classes->count > 2 && model->n_classes > 2) {
        result.probabilities = row.probabilities;
        result.probability = row.probabilities[(size_t)result.answer];
        result.brier = brier_of_row(row.probabilities, model->labels, model->n_classes, truth);
    } else if (row.probabilities) {
        result.score = result.probability = row.probabilities[event];
        result.brier = brier_of_row(row.probabilities, model->labels, model->n_classes, truth);
    } else if (row.decisions) {
        result.score = event ? -*row.decisions : *row.decisions;
    }
    return result;
}

/* A model keeps its scores a little away from 0 and 1. They are judged as they are. */
static bool restore_scores(Run *run, Arena *arena, const Model *model, Dataset data, double *probabilities) {
    size_t count = model->schema->count, n_classes = model->n_classes;
    bool ok = arrange_columns(run, arena, model->schema, &data);
    for (size_t r = 0; ok && r < data.count; r++, probabilities += n_classes) {
        for (size_t c = 0; c < count; c++)
            probabilities[c] = row_lookup(&data.rows[r], (int32_t)c + 1);
        probabilities[1] = count == 1 ? 1 - probabilities[0] : probabilities[1];
    }
    return ok;
}

/* The labels are those that predict gives. Asked for probabilities too, a model that votes would give others. */
static bool predict_all(Run *run, Arena *arena, const Model *model, const Dataset *data, const char *threshold,
                        Predictions *out) {
    *out = (Predictions){arena_buffer(arena, data->count, sizeof(double))};
    if (model->sigmoid_a)
        out->probabilities = arena_buffer(arena, data->count, model->n_classes * sizeof(double));
    else if (model->n_classes == 2)
        out->decisions = arena_buffer(arena, data->count, sizeof(double));
    if (!run_granted(run, arena) || !check_scale_of_rows(run, model, data))
        return false;
    if (threshold)
        return predict_by_threshold(run, model, data, threshold, *out);
    bool votes = out->probabilities && !model->class_factors && !model->has_class_functions;
    return model_predict(run, model, data, *out, votes ? 0.5 : 1) &&
           (!votes || model_predict(run, model, data, (Predictions){out->labels}, 0.5));
}

static bool cover_values(Run *run, Arena *arena, const Model *model, const Dataset *data, const Answered *answered,
                         Case *cases) {
    double *ranges = arena_buffer(arena, data->count, 2 * sizeof *ranges);
    bool ok = run_granted(run, arena) && predict_ranges(run, model, data, answered->confidence, ranges);
    for (size_t i = 0; ok && i < answered->cases.count; i++) {
        const double *range = ranges + 2 * answered->rows[i];
        cases[i].is_covered = cases[i].truth >= range[0] && cases[i].truth <= range[1];
        cases[i].extent = range[1] - range[0];
    }
    return ok;
}

static bool cover_classes(Run *run, Arena *arena, const Model *model, const Dataset *data, const Answered *answered,
                          Case *cases) {
    unsigned char *possible = arena_buffer(arena, data->count, model->n_classes);
    bool ok = run_granted(run, arena) && predict_sets(run, model, data, answered->confidence, possible);
    for (size_t i = 0; ok && i < answered->cases.count; i++) {
        for (size_t r = answered->rows[i], c = 0; c < model->n_classes; c++) {
            cases[i].is_covered |= possible[r * model->n_classes + c] && model->labels[c] == data->labels[r];
            cases[i].extent += possible[r * model->n_classes + c];
        }
    }
    return ok;
}

bool answer_cases(Run *run, Arena *arena, const Model *model, const Dataset *data, const Settings *settings,
                  Answered *answered) {
    *answered = (Answered){0};
    model = model_in_classes_of(run, arena, model, data);
    bool has_classes = !type_is_regression((int)model->type);
    Predictions out;
    if ((has_classes && !list_classes(run, arena, model, settings->positive, &answered->classes)) ||
        !take_labelled(run, arena, data, has_classes, answered) ||
        !predict_all(run, arena, model, data, settings->threshold, &out) ||
        (out.probabilities && model_has_method(model, SCORES_METHOD) &&
         !restore_scores(run, arena, model, *data, out.probabilities)))
        return false;
    const Key *groups = &data->keys[KEY_GROUP];
    size_t count = answered->cases.count;
    Case *cases = arena_buffer(arena, count, sizeof *cases);
    answered->cases = (Cases){cases,
                              count,
                              answered->classes.count,
                              model->n_classes,
                              groups->of_row != NULL,
                              arena_array(arena, groups->count, sizeof(double)),
                              arena_buffer(arena, count, sizeof(double))};
    answered->has_event = answered->classes.count == 2 && model->n_classes == 2;
    for (size_t i = 0; !arena->failed && i < count; i++) {
        size_t r = answered->rows[i];
        Predictions row = {out.labels + r, out.decisions ? out.decisions + r : NULL,
                           out.probabilities ? out.probabilities + r * model->n_classes : NULL};
        cases[i] = case_of(model, &answered->classes, data->labels[r], row);
        cases[i].group = groups->of_row ? groups->of_row[r] : 0;
    }
    answered->confidence = settings->given[OPTION_CONFIDENCE] ? settings->confidence : 0;
    return run_granted(run, arena) && (answered->confidence == 0 || (has_classes ? cover_classes : cover_values)(
                                                                        run, arena, model, data, answered, cases));
}
