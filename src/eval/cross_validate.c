#include "eval/cross_validate.h"

#include "model/predict.h"
#include "select/folds.h"
#include "transfer/train.h"

static bool predict_fold(Run *run, Arena *arena, Request request, const size_t *fold_of, size_t fold, double *labels) {
    const Dataset *data = request.data;
    Dataset training, held_out;
    if (!folds_split(run, arena, data, fold_of, fold, &training, &held_out))
        return false;
    request.data = &training;
    Model *model = train_model(run, &request);
    if (!model)
        return false;
    Predictions out = {.labels = arena_buffer(arena, held_out.count, sizeof(double))};
    if (request.settings->probability)
        out.probabilities = arena_buffer(arena, held_out.count, model->n_classes * sizeof(double));
    bool ok = run_granted(run, arena) && model_predict(run, model, &held_out, out, 0);
    for (size_t row = 0, next = 0; ok && row < data->count; row++)
        if (fold_of[row] == fold)
            labels[row] = out.labels[next++];
    model_free(model);
    return ok;
}

bool cross_validate(Run *run, const Request *request, size_t n_folds, double *labels) {
    if (n_folds < 2)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "cross-validation needs at least 2 folds");
    Arena arena = {0};
    size_t rows = request->data->count;
    const size_t *fold_of =
        folds_of_dataset(run, &arena, request->data, smaller_size(n_folds, rows), request->settings->seed, 0);
    if (fold_of && n_folds > rows) {
        run_say(run, ACCGEN_EVENT_WARNING, "there are more folds than rows; each of the %zu rows is a fold", rows);
        n_folds = rows;
    }
    Request part = *request;
    part.in_fold = true;
    part.share /= (double)n_folds;
    bool ok = fold_of && check_request(run, request);
    for (size_t fold = 0; ok && fold < n_folds; fold++) {
        Arena scratch = {0};
        ok = predict_fold(run, &scratch, part, fold_of, fold, labels);
        arena_free(&scratch);
    }
    arena_free(&arena);
    return ok;
}
