#include "model/model.h"

#include "model/predictor.h"

const char *const OUTCOME_NAMES[] = {"used", "no_vectors", "few_classes", "divergent", NULL};

const char *outcome_reason(Outcome outcome) {
    static const char *const REASONS[] = {"", "a precomputed kernel has no vectors to transfer",
                                          "it shares fewer than two classes with the data",
                                          "its divergence is above the limit"};
    return REASONS[outcome];
}

Model *model_new(Run *run) {
    Arena arena = {0};
    Model *model = arena_array(&arena, 1, sizeof *model);
    _Atomic(Predictor *) *predictor = arena_array(&arena, 1, sizeof *predictor);
    if (!run_granted(run, &arena)) {
        arena_free(&arena);
        return NULL;
    }
    *model = (Model){.arena = arena, .predictor = predictor};
    return model;
}

void model_free(Model *model) {
    if (model) {
        predictor_free(atomic_load(model->predictor));
        arena_free(&model->arena);
    }
}

size_t model_vectors(const Model *model) {
    size_t count = 0;
    for (size_t t = 0; t < model->n_terms; t++)
        count += model->terms[t].count;
    return count;
}
