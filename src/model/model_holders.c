#include "model/model_holders.h"

#include "data/holders.h"
#include "data/row_set.h"

#include <math.h>

static const double ONE = 1;

static Row row_of_features(const Features *features) {
    return (Row){&ONE, features->indices, 0, (uint32_t)features->count};
}

bool model_list_features(Arena *arena, const Model *model, const Row *rows, size_t count, Features *features) {
    Row *all = arena_buffer(arena, count + model_vectors(model) + model->n_terms + 1, sizeof *all);
    if (!all)
        return false;
    for (size_t row = 0; row < count; row++)
        all[row] = rows[row];
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        for (size_t v = 0; !term->is_scaled && v < term->count; v++)
            all[count++] = term->vectors[v];
        all[count++] = row_of_features(&term->scaling.features);
    }
    all[count++] = (Row){&ONE, NULL, 0, model->schema ? (uint32_t)model->schema->n_features : 0, .base = 1};
    return features_of_rows(features, arena, all, count);
}

/* A weight is a sum over many rows, and gives no value away. */
static void count_weights(const Row *weights, const Holders *holders) {
    for (size_t entry = 0; entry < weights->count; entry++)
        if (row_value(weights, entry) != 0)
            holders->counts[features_slot(&holders->features, row_index(weights, entry))] = INFINITY;
}

/* A category's name does give something away. A model from another library has no true shares. */
static void count_categories(const Model *model, const Field *field, double n_rows, const double *by_vectors,
                             const Holders *holders) {
    for (size_t i = 0; i < field->n_categories; i++) {
        int32_t slot = features_slot(&holders->features, (int32_t)(field->first + i) + 1);
        double share = model->provenance.method ? field->categories[i].share : 1 / (double)field->n_categories;
        holders->counts[slot] = fmax(by_vectors[slot], floor(share * n_rows + 1e-6));
    }
}

static bool count_holders(Arena *arena, const Model *model, double n_rows, Holders *holders) {
    Row *points = arena_buffer(arena, model_vectors(model), sizeof *points);
    RowSet seen = row_set_new(arena, model_vectors(model));
    size_t count = 0;
    for (const Term *term = model->terms; !arena->failed && term < model->terms + model->n_terms; term++)
        for (const Row *vector = term->vectors; vector < term->vectors + term->count; vector++)
            if (!vector->nature.is_weights && !term->is_grid && (model->n_terms == 1 || row_set_add(&seen, vector, 0)))
                points[count++] = *vector;
    if (!model_list_features(arena, model, NULL, 0, &holders->features) ||
        !holders_count(arena, model->schema, points, count, holders))
        return false;
    const double *by_vectors = arena_copy(arena, holders->counts, holders->features.count, sizeof(double));
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        Row seen_by_scaling = row_of_features(&term->scaling.features);
        if (term->is_scaled)
            count_weights(&seen_by_scaling, holders);
        for (size_t v = 0; !term->is_scaled && v < term->count; v++)
            if (term->vectors[v].nature.is_weights)
                count_weights(&term->vectors[v], holders);
    }
    for (size_t c = 0; by_vectors && model->schema && c < model->schema->count; c++)
        if (model->schema->fields[c].role == ROLE_CATEGORY)
            count_categories(model, &model->schema->fields[c], n_rows, by_vectors, holders);
    return by_vectors != NULL;
}

Row holders_of_model(Arena *arena, const Model *model, double n_rows) {
    Arena scratch = {0};
    Holders holders = {0};
    arena->failed |= !count_holders(&scratch, model, n_rows, &holders);
    RowWriter writer = row_writer(arena, arena->failed ? 0 : holders.features.count);
    for (size_t slot = 0; !arena->failed && slot < holders.features.count; slot++)
        row_put(&writer, holders.features.indices[slot], fmax(holders.counts[slot], (double)model->provenance.blend));
    arena_free(&scratch);
    return arena->failed ? (Row){0} : row_finish(&writer);
}
