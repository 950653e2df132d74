#include "predict/threshold.h"

#include <stdio.h>
#include <string.h>

size_t class_that_sorts_last(const Model *model) {
    Spelling first = spell(&model->names, model->labels[0]), second = spell(&model->names, model->labels[1]);
    double a, b;
    return text_is_number(first.text, &a) && text_is_number(second.text, &b) ? b > a
                                                                             : strcmp(second.text, first.text) > 0;
}

size_t event_class(Run *run, const Model *model, const char *positive) {
    if (!positive)
        return model->n_classes != 2 || model->type == SVM_ONE_CLASS ? 1 : class_that_sorts_last(model);
    size_t event = model->n_classes == 2 ? class_with_label(model->labels, 2, label_of_text(positive)) : NO_CLASS;
    if (event == NO_CLASS)
        run_record(run, ACCGEN_ERR_ARGUMENT, "positive must be one of a model's two classes, not '%.60s'", positive);
    return event;
}

static bool read_rule(Run *run, const Model *model, const char *rule, size_t *positive, double *limit) {
    const char *equals = strrchr(rule, '=');
    if (!text_is_number(equals ? equals + 1 : rule, limit) || *limit < 0 || *limit > 1)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "threshold must be P or LABEL=P, with P from 0 to 1, not '%.60s'",
                        rule);
    if (!type_is_classifier((int)model->type))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a threshold is for a classifier");
    if (model->n_classes != 2)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a threshold is for two classes, and the model has %zu",
                        model->n_classes);
    Spelling label;
    snprintf(label.text, sizeof label.text, "%.*s", equals ? (int)(equals - rule) : 0, rule);
    *positive = equals ? class_with_label(model->labels, 2, label_of_text(label.text)) : class_that_sorts_last(model);
    return *positive != NO_CLASS ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "threshold: the model has no class '%.60s'", label.text);
}

bool predict_by_threshold(Run *run, const Model *model, const Dataset *data, const char *rule, Predictions out) {
    Arena arena = {0};
    size_t positive;
    double limit;
    if (!out.probabilities)
        out.probabilities = arena_buffer(&arena, data->count, 2 * sizeof(double));
    bool ok = run_granted(run, &arena) && read_rule(run, model, rule, &positive, &limit) &&
              model_predict(run, model, data, out, 1);
    for (size_t r = 0; ok && out.labels && r < data->count; r++)
        out.labels[r] = model->labels[out.probabilities[2 * r + positive] >= limit ? positive : 1 - positive];
    arena_free(&arena);
    return ok;
}
