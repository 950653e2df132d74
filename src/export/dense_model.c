#include "export/dense_model.h"

#include "model/changes.h"
#include "model/weights.h"

#include <float.h>
#include <math.h>

enum { MOST_FEATURES = 200000, MOST_NUMBERS = 200000000 };

static size_t count_features(const Model *model, int32_t first_index) {
    size_t end = model->schema ? model->schema->n_features + 1 : model_features(model) + 1;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        const Features *scaled = &term->scaling.features;
        end = larger_size(end, scaled->count ? (size_t)scaled->indices[scaled->count - 1] + 1 : 0);
        for (const Row *row = term->vectors; !term->scaling.ramps && row < term->vectors + term->count; row++)
            end = larger_size(end, row->count ? (size_t)row_index(row, row->count - 1) + 1 : 0);
    }
    return larger_size(1, end - (size_t)first_index);
}

static void spread_rows(const Row *rows, size_t count, size_t width, int32_t first_index, double *values) {
    for (size_t r = 0; r < count; r++)
        for (size_t entry = 0; entry < rows[r].count; entry++)
            if (row_index(&rows[r], entry) >= first_index)
                values[r * width + (size_t)(row_index(&rows[r], entry) - first_index)] = row_value(&rows[r], entry);
}

static void find_affine_map(size_t width, int32_t first_index, bool centres, DenseTerm *dense) {
    const Scaling *scaling = &dense->term.scaling;
    bool is_per_feature = scaling->kind != SCALING_NONE && scaling->kind != SCALING_UNIT;
    dense->is_affine = is_per_feature || centres;
    for (size_t f = 0; f < width; f++) {
        int32_t slot = scaling->features.count ? features_slot(&scaling->features, (int32_t)f + first_index) : -1;
        dense->factors[f] = slot >= 0 ? 1 / scaling->spreads[slot] : !is_per_feature;
        dense->centres[f] = slot >= 0 && !centres ? scaling->centres[slot] : 0;
    }
    for (size_t v = 0; centres && v < dense->term.count; v++)
        for (size_t f = 0; f < width; f++)
            dense->centres[f] += dense->vectors[v * width + f] / (double)dense->term.count;
}

/* A grid's arrays keep only its own features. */
static bool narrow_term(Arena *arena, DenseTerm *dense) {
    size_t width = dense->width, kept = 0;
    dense->features = arena_array(arena, width, sizeof *dense->features);
    if (!dense->features)
        return false;
    for (size_t f = 0; f < width; f++) {
        dense->features[kept] = (int64_t)f;
        dense->centres[kept] = dense->centres[f];
        dense->factors[kept] = dense->factors[f];
        kept += dense->factors[f] != 0;
    }
    dense->width = larger_size(1, kept);
    for (size_t i = 0; i < dense->term.count * dense->width; i++)
        dense->vectors[i] = dense->vectors[i / dense->width * width + (size_t)dense->features[i % dense->width]];
    return true;
}

static bool check_size(Run *run, size_t count, size_t width) {
    return (width <= MOST_FEATURES && count * width <= MOST_NUMBERS) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                    "can't export %zu vectors of %zu features: an export stores zeros too, and takes %d features "
                    "and %d numbers",
                    count, width, MOST_FEATURES, MOST_NUMBERS);
}

static void put_ramp(const Row *coded, size_t slot, size_t ramp, bool centres, size_t place, DenseTerm *dense) {
    const Scaling *scaling = &dense->term.scaling;
    const Ramp *each = &scaling->ramps[slot].at[ramp];
    size_t count = dense->term.count;
    double *column = dense->vectors + place, mean = 0;
    dense->lows[place] = each->low;
    dense->highs[place] = each->high;
    dense->factors[place] = each->factor / scaling->spreads[slot];
    for (size_t v = 0; v < count; v++) {
        column[v * dense->width] = row_lookup(&coded[v], scaling->features.indices[slot] * MOST_RAMPS + (int32_t)ramp);
        mean += centres && each->factor != 0 ? column[v * dense->width] / (double)count : 0;
    }
    dense->centres[place] = ramp_clip(each, 0) + (mean != 0 ? mean / dense->factors[place] : 0);
    for (size_t v = 0; v < count; v++) /* by the centre as it was rounded */
        column[v * dense->width] -= (dense->centres[place] - ramp_clip(each, 0)) * dense->factors[place];
}

static bool make_ramps(Run *run, Arena *arena, int32_t first_index, bool centres, DenseTerm *dense) {
    const Term *term = &dense->term;
    const Scaling *scaling = &term->scaling;
    size_t width = 0, place = 0;
    for (size_t slot = 0; slot < scaling->features.count; slot++)
        width += scaling->ramps[slot].count;
    dense->width = width = larger_size(1, width);
    dense->is_affine = true;
    if (!check_size(run, term->count, width))
        return false;
    double **arrays[] = {&dense->centres, &dense->factors, &dense->lows, &dense->highs};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = arena_array(arena, width, sizeof(double));
    dense->features = arena_array(arena, width, sizeof *dense->features);
    dense->vectors = arena_array(arena, term->count, width * sizeof(double));
    const Row *coded = run_granted(run, arena) ? term_scaled_vectors(run, arena, term, false) : NULL;
    for (size_t slot = 0; coded && slot < scaling->features.count; slot++) {
        for (size_t ramp = 0; scaling->features.indices[slot] >= first_index && ramp < scaling->ramps[slot].count;
             ramp++) {
            dense->features[place] = scaling->features.indices[slot] - first_index;
            put_ramp(coded, slot, ramp, centres, place++, dense);
        }
    }
    return run_ok(run);
}

/* A linear term becomes its weights where those are fewer, and they are in the kernel's units already. */
static bool make_term(Run *run, Arena *arena, const DenseModel *model, int32_t first_index, bool centres_radial,
                      DenseTerm *dense) {
    Term *term = &dense->term;
    size_t n_classes = model->model->n_classes, width = model->n_features;
    bool centres = centres_radial && kernel_is_radial(term->kernel.kind);
    if (term->scaling.ramps)
        return check_size(run, 1, width) && make_ramps(run, arena, first_index, centres, dense);
    bool sums =
        term->kernel.kind == KERNEL_LINEAR && !model->model->has_class_functions && pair_count(n_classes) < term->count;
    bool is_scaled = sums || term->is_scaled;
    Features features;
    if ((sums || term->scaling.kind == SCALING_UNIT) &&
        !(term->vectors = (Row *)term_scaled_vectors(run, arena, term, false)))
        return false;
    if (sums && !(features_of_rows(&features, arena, term->vectors, term->count) &&
                  term_sum_vectors(arena, n_classes, &features, term)))
        return run_out_of_memory(run);
    if (!check_size(run, term->count, width))
        return false;
    dense->centres = arena_array(arena, width, sizeof(double));
    dense->factors = arena_array(arena, width, sizeof(double));
    dense->vectors = arena_array(arena, term->count, width * sizeof(double));
    if (!run_granted(run, arena))
        return false;
    spread_rows(term->vectors, term->count, width, first_index, dense->vectors);
    for (size_t i = 0; !is_scaled && i < term->count * width; i++)
        dense->vectors[i] = scaling_transform(term->scaling.kind, dense->vectors[i]);
    find_affine_map(width, first_index, centres, dense);
    for (size_t v = 0; !is_scaled && dense->is_affine && v < term->count; v++)
        for (size_t f = 0; f < width; f++)
            dense->vectors[v * width + f] = (dense->vectors[v * width + f] - dense->centres[f]) * dense->factors[f];
    dense->width = width;
    return !term->is_grid || narrow_term(arena, dense) || run_out_of_memory(run);
}

static void add_code(Arena *arena, DenseModel *dense, const Field *field, double value) {
    MissingCode *code = dense->codes;
    while (code < dense->codes + dense->n_codes && code->value != value)
        code++;
    if (field->role != ROLE_NUMBER || field->first >= dense->n_inputs)
        return;
    if (code == dense->codes + dense->n_codes)
        dense->codes[dense->n_codes++] = (MissingCode){value, arena_array(arena, dense->n_features, sizeof(bool))};
    if (code->holds)
        code->holds[field->first] = true;
}

static void list_missing(Arena *arena, const Schema *schema, DenseModel *dense) {
    dense->fills = arena_array(arena, dense->n_features, sizeof(double));
    dense->codes = arena_buffer(arena, schema->n_rules + N_NINES, sizeof(MissingCode));
    for (size_t feature = 0; !arena->failed && feature < schema->n_features; feature++)
        dense->fills[feature] = feature_fill(schema_feature(schema, (int32_t)feature + 1));
    for (size_t i = 0; !arena->failed && i < schema->n_rules; i++) {
        const Rule *rule = &schema->rules[i];
        double value;
        if (rule->becomes || !text_is_number(rule->text, &value))
            continue;
        for (size_t c = rule->column ? rule->column - 1 : 0; c < (rule->column ? rule->column : schema->count); c++)
            add_code(arena, dense, &schema->fields[c], value);
    }
    for (size_t c = 0; !arena->failed && c < schema->count; c++)
        for (size_t i = 0; schema->fields[c].is_never_negative && i < N_NINES; i++)
            add_code(arena, dense, &schema->fields[c], NINES[i]);
}

/* No input can hold a word, so the feature of such a code is 0. */
static void list_gaps(Arena *arena, const Schema *schema, DenseModel *dense) {
    dense->gaps = arena_buffer(arena, schema->n_features - schema->n_value_features, sizeof(GapFeature));
    for (const Field *field = schema->fields; !arena->failed && field < schema->fields + schema->n_given; field++) {
        for (size_t i = 0; i < field->n_gaps; i++) {
            GapFeature gap = {field->first_gap + i, field->first, gap_number(&field->gaps[i])};
            dense->fills[gap.feature] = 0;
            if (!isinf(gap.code))
                dense->gaps[dense->n_gaps++] = gap;
        }
    }
}

static bool all_within(const double *numbers, size_t count, double limit) {
    for (size_t i = 0; numbers && i < count; i++)
        if (!(fabs(numbers[i]) <= limit))
            return false;
    return true;
}

static bool all_fit(const DenseModel *dense, double limit) {
    const Model *model = dense->model;
    size_t width = dense->n_features, outputs = model_outputs(model);
    bool fits = all_within(model->rho, outputs, limit) && all_within(model->sigmoid_a, outputs, limit) &&
                all_within(model->sigmoid_b, outputs, limit) && all_within(dense->fills, width, limit);
    for (size_t i = 0; i < dense->n_codes; i++)
        fits = fits && all_within(&dense->codes[i].value, 1, limit);
    for (const DenseTerm *each = dense->terms; each < dense->terms + model->n_terms; each++)
        fits = fits && all_within(each->centres, each->width, limit) && all_within(each->factors, each->width, limit) &&
               all_within(each->lows, each->width, limit) && all_within(each->highs, each->width, limit) &&
               all_within(each->vectors, each->term.count * each->width, limit) &&
               all_within(each->term.coefficients, each->term.count * row_width(model->n_classes), limit) &&
               all_within((double[]){each->term.kernel.gamma, each->term.kernel.coef0}, 2, limit);
    return fits;
}

bool dense_model_make(Run *run, Arena *arena, const Model *model, bool is_float32, bool centres_radial,
                      DenseModel *dense) {
    if (model->terms->kernel.kind == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "can't export a precomputed kernel: the model lacks its vectors");
    if (model->n_classes < 2)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "can't export a model of one class: it decides nothing");
    if (model_is_published(model))
        return RUN_FAIL(
            run, ACCGEN_ERR_ARGUMENT,
            "can't export a table of coefficients, which has nothing to fill a gap with; export an update of it");
    if (schema_has_scores(model->schema))
        run_say(run, ACCGEN_EVENT_WARNING, "%s So does its export.", describe_scores(model).text);
    int32_t first_index = model->schema || !model_counts_from_zero(model);
    const Schema *schema = model->schema;
    size_t width = count_features(model, first_index);
    size_t n_inputs = !schema                           ? width
                      : schema->n_given < schema->count ? schema->fields[schema->n_given].first
                                                        : schema->n_value_features;
    *dense = (DenseModel){model, is_float32, width, n_inputs, arena_array(arena, model->n_terms, sizeof(DenseTerm))};
    for (size_t t = 0; run_granted(run, arena) && run_ok(run) && t < model->n_terms; t++) {
        dense->terms[t].term = model->terms[t];
        make_term(run, arena, dense, first_index, centres_radial, &dense->terms[t]);
    }
    if (run_ok(run) && schema) {
        list_missing(arena, schema, dense);
        list_gaps(arena, schema, dense);
    }
    return run_granted(run, arena) && run_ok(run) &&
           (all_fit(dense, is_float32 ? FLT_MAX : DBL_MAX) ||
            RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "can't export the model: its numbers are too large for %s",
                     is_float32 ? "float32" : "doubles"));
}

bool dense_model_add_confidence(Run *run, Arena *arena, double confidence, DenseModel *dense) {
    const Model *model = dense->model;
    const Profile *profile = &model->profile;
    size_t width = dense->n_features;
    double *numbers = arena_array(arena, 3 * width, sizeof *numbers);
    DenseConfidence *own = arena_array(arena, 1, sizeof *own);
    if (confidence == 0 || !run_granted(run, arena) || !confidence_limits(run, model, confidence, &own->limits))
        return run_ok(run);
    *own = (DenseConfidence){own->limits, numbers, numbers + width, numbers + 2 * width};
    for (size_t slot = 0, first_index = model->schema || !model_counts_from_zero(model); slot < profile->features.count;
         slot++) {
        size_t feature = (size_t)profile->features.indices[slot] - first_index;
        if (feature >= width || !(profile->columns[slot].spread > 0))
            continue;
        own->means[feature] = profile->columns[slot].mean;
        own->factors[feature] = 1 / profile->columns[slot].spread;
        own->slopes[feature] = row_lookup(&model->uncertainty->slopes, profile->features.indices[slot]);
    }
    dense->confidence = own;
    return true;
}
