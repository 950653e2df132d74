#include "transfer/sources/source.h"

#include "base/dense.h"
#include "base/random.h"
#include "data/translation.h"
#include "model/model_holders.h"
#include "model/reference.h"
#include "model/weights.h"
#include "predict/open_classes.h"

#include <string.h>

static bool offers_points(const Model *model, const Term *term) {
    return term_has_points(term) && !(term > model->terms && term->count > 0 && terms_share_vectors(term - 1, term));
}

/* A point has a coefficient against each other class, in the sign of that pair. */
static void offer_point(const Model *model, const Term *term, size_t own, size_t v, Term *all) {
    size_t width = row_width(model->n_classes);
    const double *coefficients = term->coefficients + v * width;
    for (size_t column = 0; column < width; column++) {
        size_t other = column + (column >= own);
        all->coefficients[all->count * width + column] =
            model->has_class_functions
                ? pair_of_outputs(coefficients, smaller_size(own, other), larger_size(own, other))
                : coefficients[column];
    }
    all->vectors[all->count++] = term->vectors[v];
}

/* The vectors of all the terms that hold points. For an SVM that is mostly one term, which serves as it is. */
static void offer_points(Arena *arena, const Model *model, Source *source) {
    const Term *end = model->terms + model->n_terms, *first = NULL;
    size_t count = 0;
    for (const Term *term = model->terms; term < end; term++) {
        first = first || !term_has_points(term) ? first : term;
        count += offers_points(model, term) ? term->count : 0;
    }
    source->has_points = first != NULL;
    Term all = first ? *first : (Term){0};
    if ((count > all.count || model->has_class_functions) && term_make_room(arena, &all, model->n_classes, count)) {
        for (size_t c = 0; c < model->n_classes; c++) {
            for (const Term *term = model->terms; term < end; term++)
                for (size_t v = term->starts[c], last = offers_points(model, term) ? term->starts[c + 1] : 0; v < last;
                     v++)
                    offer_point(model, term, c, v, &all);
            all.starts[c + 1] = all.count;
        }
    }
    source->points = (SourcePoints){all.count, all.starts, all.vectors, all.coefficients};
}

/* The offers that point into the model, and so follow it into a view. */
static void offer_features(Arena *arena, const Model *model, Source *source) {
    source->model = model;
    offer_points(arena, model, source);
    Scaling scaling = scaling_without_ramps(&model->terms->scaling);
    const Scaling *kept = arena_copy(arena, &scaling, 1, sizeof scaling);
    source->suggested.scaling = kept ? kept : &model->terms->scaling;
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
    for (size_t pair = 0; pair < model_outputs(model); pair++)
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

Source source_of_model(Arena *arena, const Model *model, const char *name) {
    const Term *term = model->terms;
    const Provenance *provenance = &model->provenance;
    Source source = {
        .name = name,
        .flaw = term->kernel.kind == KERNEL_PRECOMPUTED ? SOURCE_NO_VECTORS : SOURCE_USED,
        .fingerprint = fingerprint_of(model),
        .type = model->type,
        .n_classes = model->n_classes,
        .labels = model->labels,
        .names = model->names,
        .has_log_odds = model->sigmoid_a != NULL,
        .n_rows = fmax(1, provenance->class_rows  ? dense_sum(provenance->class_rows, model->n_classes)
                          : model->profile.n_rows ? fmax((double)model->profile.n_rows, (double)model_vectors(model))
                                                  : fmax(USUAL_SOURCE_ROWS, (double)model_vectors(model))),
        .can_test_drift = reference_knows_rows(model),
        .uncertainty = type_is_regression((int)model->type) ? model->uncertainty : NULL,
        .class_rows = provenance->class_rows,
        .skill = provenance->skill ? *provenance->skill : (double)NAN,
        .suggested = {.kernel = term->kernel,
                      .shows_scaling = !term->holds_weights ||
                                       (term->scaling.kind != SCALING_NONE && !schema_has_scores(model->schema)),
                      .is_whole = model->n_terms == 1 && !term->scaling.ramps && !term->is_scaled,
                      .is_linear =
                          terms_have_weights(model->terms, model->n_terms) && scaling_is_affine(&term->scaling),
                      .was_tuned =
                          provenance->method && model_is_svm(model) &&
                          (strcmp(provenance->method, "auto") == 0 || strcmp(provenance->method, "carried") == 0),
                      .cost = model_cost(model),
                      .largest_coefficient = model_largest_coefficient(model)},
        .n_features = model->schema ? model->schema->n_value_features : model_features(model),
        .n_terms = model->n_terms,
        .n_vectors = model_vectors(model),
        .blend = provenance->blend};
    for (size_t s = 0; s < provenance->n_sources; s++)
        source.has_carried |= provenance->sources[s].held > 0;
    source.least_members = model_raw_rows(model) > 0    ? 1
                           : model_least_members(model) ? model_least_members(model)
                                                        : SIZE_MAX;
    for (; term < model->terms + model->n_terms; term++) {
        source.has_basis |= term->variance > 0;
        source.has_earlier_basis |= term->variance == 0 && term->scaling.ramps;
    }
    source.has_negative_values = source.has_basis && !model->is_never_negative;
    offer_features(arena, model, &source);
    source.holders = holders_of_model(arena, model, source.n_rows);
    return source;
}

bool source_name_classes(Run *run, Arena *arena, const Dataset *data, Source *source) {
    source->model = model_in_classes_of(run, arena, source->model, data);
    source->labels = source->model->labels;
    source->names = source->model->names;
    return run_ok(run);
}

double source_share(const Source *source, const Settings *settings, int32_t label) {
    double share = 0;
    for (size_t c = 0; c < source->n_classes; c++)
        if (source_label(source, settings, c) == label)
            share += source->class_rows ? source->class_rows[c] / source->n_rows : 1 / (double)source->n_classes;
    return share;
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

bool source_probabilities(Run *run, const Source *source, const Dataset *data, double *probabilities) {
    Arena arena = {0};
    Model model = *source->model;
    size_t pairs = model_outputs(&model);
    double *slopes = arena_array(&arena, 2 * pairs, sizeof *slopes);
    for (size_t pair = 0; slopes && pair < pairs; pair++)
        slopes[pair] = -LOG_ODDS_OF_MARGIN;
    model.predictor = NULL;
    if (!model.sigmoid_a && slopes) {
        model.sigmoid_a = slopes;
        model.sigmoid_b = slopes + pairs;
    }
    Predictions out = {0};
    out.probabilities = probabilities;
    bool ok = run_granted(run, &arena) && model_predict(run, &model, data, out, 0);
    arena_free(&arena);
    return ok;
}

bool source_drift(Run *run, Arena *arena, const Source *source, const Dataset *data, double significance,
                  Drift *drift) {
    return drift_measure(run, arena, source->model, data->rows, data->count, significance, drift);
}

double source_share_beyond(const Source *source, const Row *rows, size_t count) {
    const Term *term = source->model->terms, *end = term + source->model->n_terms;
    while (term < end && !(term->variance > 0 && term_has_points(term) && term->scaling.ramps))
        term++;
    double greatest = 0;
    for (size_t slot = 0; term < end && slot < term->scaling.features.count; slot++) {
        const Ramps *ramps = &term->scaling.ramps[slot];
        double low = INFINITY, high = -INFINITY, beyond = 0;
        for (size_t i = 0; i < ramps->count; i++) {
            low = fmin(low, ramps->at[i].low);
            high = fmax(high, ramps->at[i].high);
        }
        for (size_t r = 0; isfinite(high - low) && r < count; r++) {
            double value = row_lookup(&rows[r], term->scaling.features.indices[slot]);
            beyond += value < low || value > high;
        }
        greatest = fmax(greatest, beyond / (double)count);
    }
    return greatest;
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
    Translation translation;
    if (!model || !translation_find(arena, model->schema, schema, &translation) ||
        !model_translate(arena, schema, model))
        return false;
    memset(translation.fills, 0, translation.n_to * sizeof(double));
    const Row *holders = translate_rows(arena, &translation, &source->holders, 1);
    source->holders = holders ? *holders : source->holders;
    offer_features(arena, model, source);
    return !arena->failed;
}

bool source_ignore_scores(Run *run, Arena *arena, const Schema *schema, Source *source) {
    Model *model = model_view(arena, source->model);
    for (size_t t = 0; model && run_ok(run) && t < model->n_terms; t++)
        if (!model->terms[t].holds_weights)
            scaling_drop_scores(run, arena, schema, &model->terms[t].scaling);
    if (model)
        offer_features(arena, model, source);
    return run_granted(run, arena) && run_ok(run);
}

bool source_ignore_gaps(Arena *arena, const Schema *schema, const Schema *own, Source *source) {
    bool *is_new = arena_array(arena, schema->n_features, sizeof *is_new), has_new = false;
    for (size_t feature = schema->n_value_features; is_new && feature < schema->n_features; feature++) {
        TableFeature each = schema_feature(schema, (int32_t)feature + 1);
        const Field *like = own ? schema_counterpart(schema, (size_t)(each.field - schema->fields), own) : NULL;
        has_new |= is_new[feature] = !like || !field_gap(like, each.gap->text);
    }
    Model *model = has_new ? model_view(arena, source->model) : NULL;
    for (size_t t = 0; model && t < model->n_terms; t++)
        if (model->terms[t].scaling.kind == SCALING_NONE && kernel_is_radial(model->terms[t].kernel.kind))
            scaling_drop(arena, is_new, schema->n_features, &model->terms[t].scaling);
    source->model = model ? model : source->model;
    return !arena->failed;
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
            uint8_t step = term->is_scaled && term->scaling.ramps ? MOST_RAMPS : 1;
            while (vector->count > 0 && row_index(vector, vector->count - 1) > INT32_MAX - step)
                vector->count--;
            vector->base += step;
        }
    }
    if (!model || arena->failed)
        return false;
    raise_indices(arena, &model->profile.features);
    model->lists_index_zero = false;
    source->n_features++;
    source->holders.count -=
        source->holders.count > 0 && row_index(&source->holders, source->holders.count - 1) == INT32_MAX;
    source->holders.base++;
    offer_features(arena, model, source);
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
        offer_features(arena, model, source);
    return term->vectors && run_granted(run, arena);
}
