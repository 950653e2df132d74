#include "predict/confidence.h"

#include "data/translation.h"
#include "predict/predict.h"

/* The range holds the predicted value, however lopsided the errors are. */
bool confidence_limits(Run *run, const Model *model, double confidence, Limits *limits) {
    const Uncertainty *uncertainty = model->uncertainty;
    bool is_regression = type_is_regression((int)model->type);
    if (!uncertainty || (!is_regression && !model->sigmoid_a))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the model cannot say how sure it is: %s",
                        model_is_svm(model) ? "only one of the method auto keeps its errors, and this is an SVM"
                                            : "it had too few labelled rows to hold any out");
    *limits = is_regression ? (Limits){fmin(0, uncertainty_quantile(uncertainty, (1 - confidence) / 2)),
                                       fmax(0, uncertainty_quantile(uncertainty, (1 + confidence) / 2))}
                            : (Limits){exp(uncertainty_quantile(uncertainty, 1 - confidence)), 1};
    return true;
}

bool predict_ranges(Run *run, const Model *model, const Dataset *data, double confidence, double *ranges) {
    if (!type_is_regression((int)model->type))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "only a regression has ranges of values; classes have sets of labels");
    Arena arena = {0};
    Dataset arranged = *data;
    Limits limits;
    double *values = arena_buffer(&arena, data->count, sizeof *values);
    bool ok = confidence_limits(run, model, confidence, &limits) &&
              arrange_columns(run, &arena, model->schema, &arranged) &&
              model_predict(run, model, &arranged, (Predictions){.decisions = values}, 1);
    for (size_t r = 0; ok && r < data->count; r++) {
        double scale = error_scale(model->uncertainty, &model->profile, &arranged.rows[r], values[r]);
        ranges[2 * r] = predicted_value(model, values[r] + limits.low * scale);
        ranges[2 * r + 1] = predicted_value(model, predicted_value(model, values[r]) + limits.high * scale);
    }
    arena_free(&arena);
    return ok;
}

bool predict_sets(Run *run, const Model *model, const Dataset *data, double confidence, unsigned char *possible) {
    if (type_is_regression((int)model->type))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a regression has ranges of values, and no sets of labels");
    Arena arena = {0};
    Limits limits;
    size_t n_classes = model->n_classes;
    double *probabilities = arena_buffer(&arena, data->count, n_classes * sizeof *probabilities);
    bool ok = run_granted(run, &arena) && confidence_limits(run, model, confidence, &limits) &&
              model_predict(run, model, data, (Predictions){.probabilities = probabilities}, 1);
    for (size_t r = 0; ok && r < data->count; r++) {
        const double *own = probabilities + r * n_classes;
        double top = 0;
        for (size_t c = 0; c < n_classes; c++)
            top = fmax(top, own[c]);
        for (size_t c = 0; c < n_classes; c++)
            possible[r * n_classes + c] = own[c] >= fmin(top, limits.low);
    }
    arena_free(&arena);
    return ok;
}
