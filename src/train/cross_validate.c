#include "train/cross_validate.h"

#include "data/folds.h"
#include "predict/predict.h"
#include "train/check.h"
#include "train/train.h"

#include <math.h>

bool train_and_label(Run *run, const Request *request, const Dataset *test, Answers answers, Effort *effort) {
    double start = seconds_now();
    run_mute(run);
    Model *model = train_model(run, request);
    run_unmute(run);
    if (!model)
        return false;
    effort->models++;
    effort->scalings |= 1U << model->terms->scaling.kind;
    effort->seconds += seconds_now() - start;
    for (size_t pair = 0; model->iterations && pair < pair_count(model->n_classes); pair++)
        effort->iterations += model->iterations[pair];
    Arena arena = {0};
    Predictions out = {answers.labels};
    if (model->sigmoid_a)
        out.probabilities = arena_buffer(&arena, test->count, model->n_classes * sizeof(double));
    bool ok = run_granted(run, &arena) && model_predict(run, model, test, out, 0) &&
              (!out.probabilities || !effort->forecasts ||
               forecasts_add(run, effort->forecasts, model, test, out.probabilities));
    for (size_t r = 0; ok && answers.briers && out.probabilities && r < test->count; r++)
        answers.briers[r] =
            brier_of_row(out.probabilities + r * model->n_classes, model->labels, model->n_classes, test->labels[r]);
    arena_free(&arena);
    model_free(model);
    return ok;
}

static void fill_unknown(double *numbers, size_t count) {
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = NAN;
}

bool label_held_out(Run *run, const Request *request, const Folds *folds, Answers answers, Effort *effort) {
    const Dataset *data = request->data;
    Dataset training, held_out;
    Request part = *request;
    part.data = &training;
    part.in_fold = true;
    part.progress /= (double)folds->count;
    fill_unknown(answers.labels, data->count);
    fill_unknown(answers.briers, data->count);
    for (size_t fold = 0; fold < folds->count && run_ok(run); fold++) {
        Arena arena = {0};
        Answers given = {arena_buffer(&arena, data->count, sizeof(double)),
                         arena_buffer(&arena, data->count, sizeof(double))};
        fill_unknown(given.briers, data->count);
        bool ok = folds_split(run, &arena, data, folds, fold, &training, &held_out) &&
                  train_and_label(run, &part, &held_out, given, effort);
        for (size_t row = 0, next = 0; ok && row < data->count; row++) {
            if (folds->fold_of[row] != fold)
                continue;
            if (answers.briers)
                answers.briers[row] = given.briers[next];
            answers.labels[row] = given.labels[next++];
        }
        arena_free(&arena);
    }
    return run_ok(run);
}

static bool check_nu_of_folds(Run *run, const Request *request, const Folds *folds) {
    double largest = 1;
    for (size_t fold = 0; fold < folds->count && run_ok(run); fold++) {
        Arena arena = {0};
        Dataset training, held_out;
        if (folds_split(run, &arena, request->data, folds, fold, &training, &held_out))
            find_largest_nu(run, &training, &largest);
        arena_free(&arena);
    }
    return run_ok(run) && check_nu(run, request->settings->nu, largest, " in a fold");
}

bool cross_validate(Run *run, const Request *request, size_t n_folds, double *labels, Forecasts *forecasts) {
    if (n_folds < 2)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "cross-validation needs at least 2 folds");
    Arena arena = {0};
    size_t rows = request->data->count;
    Folds folds;
    Answers answers = {0};
    answers.labels = labels;
    bool ok =
        folds_of_dataset(run, &arena, request->data, smaller_size(n_folds, rows), request->settings->seed, 0, &folds);
    if (ok && n_folds > rows)
        run_say(run, ACCGEN_EVENT_WARNING, "there are more folds than rows; each of the %zu rows is a fold", rows);
    ok = ok && (request->settings->type != SVM_NU_SVC || check_nu_of_folds(run, request, &folds)) &&
         label_held_out(run, request, &folds, answers, &(Effort){.forecasts = forecasts});
    arena_free(&arena);
    return ok;
}
