#include "transfer/methods/novel_values.h"

#include <math.h>

/* A constant column's spread is taken to be this part of its value, or of 1. */
static const double SPREAD_OF_CONSTANT = 0.1;
/* A column with more rows than this in categories that the model leaves out is one where new ones are usual. */
static const double MOST_UNLISTED = 0.01;

/* The scaling has dropped them. Every vector has the constant there, so only other values add to a distance. */
static bool scale_constant_columns(Arena *arena, const Schema *schema, Term *term) {
    Scaling old = term->scaling, *scaling = &term->scaling;
    int32_t *indices = arena_buffer(arena, schema->n_features, sizeof *indices);
    scaling->centres = arena_buffer(arena, schema->n_features, sizeof(double));
    scaling->spreads = arena_buffer(arena, schema->n_features, sizeof(double));
    size_t count = 0;
    for (int32_t index = 1; !arena->failed && (size_t)index <= schema->n_features; index++) {
        TableFeature feature = schema_feature(schema, index);
        int32_t slot = features_slot(&old.features, index);
        double value = row_lookup(term->vectors, index), centre = scaling_transform(old.kind, value);
        bool is_constant = slot < 0 && !feature_is_indicator(feature) && feature.field->score == SCORE_NONE &&
                           feature.field < schema->fields + schema->n_given &&
                           fabs(value - feature.field->mean) <= 1e-9 * fabs(value);
        indices[count] = index;
        scaling->centres[count] = slot >= 0 ? old.centres[slot] : centre;
        scaling->spreads[count] = slot >= 0 ? old.spreads[slot] : SPREAD_OF_CONSTANT * fmax(1, fabs(centre));
        count += slot >= 0 || is_constant;
    }
    return !arena->failed && features_of_indices(&scaling->features, arena, indices, count);
}

static bool lists_nearly_all(const Field *field) {
    double listed = 0;
    for (size_t i = 0; field->role == ROLE_CATEGORY && i < field->n_categories; i++)
        listed += field->categories[i].share;
    return listed >= 1 - MOST_UNLISTED;
}

/* An unseen category has no feature, and so lies nearer to all rows than most known ones do. A linear term takes the
 * greatest value that the function can have off a row for each column whose features do not add up to 1. */
static bool penalise_unseen_categories(Arena *arena, Model *model) {
    const Schema *schema = model->schema;
    double penalty = 0, *rho = model->rho;
    for (size_t v = 0; v < model->terms->count; v++)
        penalty += fabs(model->terms->coefficients[v]);
    penalty = fmin(penalty, 20 * fabs(*rho));
    RowWriter writer = row_writer(arena, schema->n_features);
    for (const Field *field = schema->fields; !arena->failed && field < schema->fields + schema->n_given; field++) {
        bool is_penalised = lists_nearly_all(field);
        for (size_t i = 0; is_penalised && i < field->n_categories; i++)
            row_put(&writer, (int32_t)(field->first + i) + 1, penalty);
        *rho += is_penalised ? penalty : 0;
    }
    Term *terms = arena_array(arena, 2, sizeof *terms);
    if (arena->failed || writer.count == 0 || !term_make_room(arena, &terms[1], model->n_classes, 1))
        return !arena->failed;
    terms[0] = *model->terms;
    terms[1].kernel.kind = KERNEL_LINEAR;
    terms[1].count = terms[1].starts[1] = terms[1].starts[2] = 1;
    *terms[1].vectors = row_finish(&writer);
    *terms[1].coefficients = 1;
    term_mark_weights(&terms[1]);
    model->terms = terms;
    model->n_terms = 2;
    return true;
}

bool flag_novel_values(Run *run, const Request *request, Model *model) {
    Term *term = model->terms;
    size_t most = request->settings->max_vectors;
    if (!model->schema || model->n_terms > 1 || term->kernel.kind != KERNEL_RBF || term->count == 0)
        return true;
    bool drops_constants = term->scaling.kind != SCALING_NONE && term->scaling.kind < SCALING_UNIT;
    return ((!drops_constants || scale_constant_columns(&model->arena, model->schema, term)) &&
            (term->count == most || penalise_unseen_categories(&model->arena, model))) ||
           run_out_of_memory(run);
}
