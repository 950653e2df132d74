#include "transfer/sources/source.h"

#include "base/random.h"
#include "model/weights.h"

#include <string.h>

/* The offers that point into the model, and so follow it into a view. */
static void offer_features(const Model *model, Source *source) {
    const Term *term = model->terms;
    source->model = model;
    source->has_points = !term->holds_weights;
    if (source->has_points)
        source->points = (SourcePoints){term->count, term->starts, term->vectors, term->coefficients};
    source->suggested.scaling = &term->scaling;
    source->schema = model->schema;
    source->counts_from_zero = model_counts_from_zero(model);
}

static uint64_t mixed_in(uint64_t hash, double number) {
    uint64_t bits;
    number += 0.0; /* a file has no -0 */
    memcpy(&bits, &number, sizeof bits);
    return random_next(&(Random){hash ^ bits});
}

static uint64_t fingerprint_of(const Model *model) {
    const Term *term = model->terms;
    uint64_t hash = 0;
    for (size_t c = 0; c < model->n_classes; c++)
        hash = mixed_in(hash, model->labels[c]);
    for (size_t pair = 0; pair < pair_count(model->n_classes); pair++)
        hash = mixed_in(hash, model->rho[pair]);
    for (size_t v = 0; v < term->count; v++)
        hash = mixed_in(hash, term->vectors[v].count ? row_value(&term->vectors[v], 0) : 0);
    return hash;
}

const Ranked *sources_by_content(Arena *arena, const Source *sources, size_t count) {
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    for (size_t s = 0; order && s < count; s++)
        order[s] = (Ranked){(double)sources[s].fingerprint, s};
    if (order)
        ranking_sort(order, count);
    return order;
}

Source source_of_model(const Model *model, const char *name) {
    const Term *term = model->terms;
    const Provenance *provenance = &model->provenance;
    Source source = {.name = name,
                     .flaw = term->kernel.kind == KERNEL_PRECOMPUTED ? SOURCE_NO_VECTORS : SOURCE_USED,
                     .fingerprint = fingerprint_of(model),
                     .type = model->type,
                     .n_classes = model->n_classes,
                     .labels = model->labels,
                     .names = model->names,
                     .suggested = {.kernel = term->kernel,
                                   .shows_scaling = !term->holds_weights || term->scaling.kind != SCALING_NONE,
                                   .is_whole = model->n_terms == 1,
                                   .is_linear = terms_have_weights(model->terms, model->n_terms) &&
                                                scaling_is_affine(&term->scaling),
                                   .was_tuned = provenance->method && strcmp(provenance->method, "auto") == 0,
                                   .cost = model_cost(model),
                                   .largest_coefficient = model_largest_coefficient(model)},
                     .n_features = model->schema ? model->schema->n_features : model_features(model),
                     .n_vectors = model_vectors(model),
                     .n_raw_rows = model_raw_rows(model)};
    for (size_t s = 0; s < provenance->n_sources; s++)
        source.has_carried |= provenance->sources[s].held > 0;
    offer_features(model, &source);
    return source;
}

bool source_decide(Run *run, const Source *source, Visit visit) {
    return model_visit(run, source->model, PRECISION_SIGN, visit);
}

bool source_add_values(Run *run, const Source *source, const Row *rows, size_t count, double factor, double *sums) {
    return model_add_values(run, source->model, rows, count, factor, sums);
}

bool source_predict(Run *run, const Source *source, const Dataset *data, Predictions out) {
    Model model = *source->model;
    model.predictor = NULL;
    return model_predict(run, &model, data, out, 0);
}

bool source_drift(Run *run, Arena *arena, const Source *source, const Dataset *data, double significance,
                  Drift *drift) {
    return drift_measure(run, arena, source->model, data->rows, data->count, significance, drift);
}

size_t source_list_rows(const Source *source, Row *rows) {
    size_t count = 0;
    for (const Term *term = source->model->terms; term < source->model->terms + source->model->n_terms; term++)
        for (size_t v = 0; v < term->count; v++)
            if (!term->vectors[v].nature.is_weights)
                rows[count++] = term->vectors[v];
    return count;
}

bool source_translate(Arena *arena, const Schema *schema, Source *source) {
    Model *model = model_view(arena, source->model);
    if (!model || !model_translate(arena, schema, model))
        return false;
    offer_features(model, source);
    return true;
}

static void raise_indices(Arena *arena, Features *features) {
    size_t count = features->count;
    int32_t *indices = arena_copy(arena, features->indices, count, sizeof *indices);
    if (arena->failed)
        return;
    count -= count > 0 && indices[count - 1] == INT32_MAX;
    for (size_t slot = 0; slot < count; slot++)
        indices[slot]++;
    features_of_indices(features, arena, indices, count);
}

bool source_count_from_one(Arena *arena, Source *source) {
    Model *model = model_view(arena, source->model);
    for (size_t t = 0; model && t < model->n_terms; t++) {
        Term *term = &model->terms[t];
        raise_indices(arena, &term->scaling.features);
        term->vectors = arena_copy(arena, term->vectors, term->count, sizeof(Row));
        for (size_t v = 0; !arena->failed && v < term->count; v++) {
            Row *vector = &term->vectors[v];
            vector->count -= vector->count > 0 && row_index(vector, vector->count - 1) == INT32_MAX;
            vector->base++;
        }
    }
    if (!model || arena->failed)
        return false;
    raise_indices(arena, &model->profile.features);
    model->lists_index_zero = false;
    source->n_features++;
    offer_features(model, source);
    return !arena->failed;
}

bool source_take_scaled_rows(Run *run, Arena *arena, Source *source) {
    Model *model = model_view(arena, source->model);
    if (!model)
        return run_out_of_memory(run);
    Term *term = model->terms;
    term->vectors = (Row *)scaling_apply(run, arena, &term->scaling, kernel_is_radial(term->kernel.kind), term->vectors,
                                         term->count);
    term->scaling = (Scaling){0};
    if (term->vectors)
        offer_features(model, source);
    return term->vectors != NULL;
}
