/* The public calls that take a model apart, and put one together. */
#include "api/options.h"
#include "model/model.h"

#include <math.h>
#include <string.h>

typedef struct {
    double *numbers;
    size_t count, room;
} Part;

static void put(Part *part, double number) {
    if (part->count < part->room)
        part->numbers[part->count] = number;
    part->count++;
}

static void put_all(Part *part, const double *numbers, size_t count) {
    for (size_t i = 0; numbers && i < count; i++)
        put(part, numbers[i]);
}

static void put_vectors(Part *part, const Term *term, const char *name) {
    bool sizes = strcmp(name, "vector_sizes") == 0, indices = strcmp(name, "indices") == 0,
         values = strcmp(name, "values") == 0;
    for (const Row *row = term->vectors; (sizes || indices || values) && row < term->vectors + term->count; row++)
        for (size_t entry = 0; entry < (sizes ? 1 : row->count); entry++)
            put(part, sizes ? row->count : indices ? row_index(row, entry) : row_value(row, entry));
    for (size_t v = 0; strcmp(name, "rows") == 0 && v < term->count; v++)
        put(part, term->origins && term->origins[v] != SIZE_MAX ? (double)term->origins[v] : -1);
}

static void put_scaling(Part *part, const Scaling *scaling, const char *name) {
    for (size_t slot = 0; strcmp(name, "scaled_features") == 0 && slot < scaling->features.count; slot++)
        put_all(part, (double[]){scaling->features.indices[slot], scaling->centres[slot], scaling->spreads[slot]}, 3);
    for (size_t slot = 0; scaling->ramps && strcmp(name, "ramps") == 0 && slot < scaling->features.count; slot++) {
        const Ramps *ramps = &scaling->ramps[slot];
        int32_t index = scaling->features.indices[slot];
        for (size_t j = 0; j < ramps->count; j++)
            put_all(part,
                    (double[]){index, (double)index * MOST_RAMPS + (double)j, ramps->at[j].low, ramps->at[j].high,
                               ramps->at[j].factor / scaling->spreads[slot]},
                    5);
    }
}

static void put_per_pair(Part *part, const Model *model, const char *name) {
    const double *numbers = strcmp(name, "rho") == 0         ? model->rho
                            : strcmp(name, "sigmoid_a") == 0 ? model->sigmoid_a
                            : strcmp(name, "sigmoid_b") == 0 ? model->sigmoid_b
                                                             : NULL;
    for (size_t a = 0; numbers && a < model->n_classes; a++)
        for (size_t b = a + 1; b < model->n_classes; b++)
            put(part, !model->has_class_functions   ? numbers[pair_index(model->n_classes, a, b)]
                      : numbers == model->sigmoid_a ? *numbers
                                                    : pair_of_outputs(numbers, a, b));
}

static void put_layout(Part *part, const Schema *schema, const char *name) {
    for (size_t c = 0; strcmp(name, "column_roles") == 0 && c < schema->n_given; c++)
        put(part, schema->fields[c].role);
    for (size_t c = schema->n_given; strcmp(name, "optional_roles") == 0 && c < schema->count; c++)
        put(part, schema->fields[c].role);
    for (size_t c = 0; strcmp(name, "never_negative") == 0 && c < schema->count; c++)
        put(part, schema->fields[c].is_never_negative);
    for (size_t c = 0; strcmp(name, "score_columns") == 0 && c < schema->count; c++)
        if (schema->fields[c].score != SCORE_NONE && field_width(&schema->fields[c]) > 0)
            put(part, (double)c);
    for (size_t c = 0; strcmp(name, "any_case") == 0 && c < schema->count; c++)
        put(part, schema->fields[c].ignores_case);
    for (size_t c = 0; strcmp(name, "has_affix") == 0 && c < schema->count; c++)
        put(part, schema->fields[c].affix && *schema->fields[c].affix);
    for (size_t i = 0; strcmp(name, "missing_codes") == 0 && i < schema->n_rules; i++)
        if (!schema->rules[i].becomes)
            put(part, (double)schema->rules[i].column);
    for (size_t feature = 0; strcmp(name, "fills") == 0 && feature < schema->n_value_features; feature++)
        put(part, feature_fill(schema_feature(schema, (int32_t)feature + 1)));
    for (size_t feature = schema->n_value_features; strcmp(name, "gap_features") == 0 && feature < schema->n_features;
         feature++) {
        TableFeature each = schema_feature(schema, (int32_t)feature + 1);
        put_all(part, (double[]){(double)(each.field - schema->fields), gap_number(each.gap), each.gap->share}, 3);
    }
}

size_t accgen_model_part(const accgen_model *model, const char *name, double *numbers, size_t room) {
    return accgen_model_term_part(model, 0, name, numbers, room);
}

size_t accgen_model_term_part(const accgen_model *model, size_t index, const char *name, double *numbers, size_t room) {
    if (index >= model->n_terms)
        return 0;
    const Term *term = &model->terms[index];
    size_t pairs = pair_count(model->n_classes);
    const struct {
        const char *name;
        const double *numbers;
        size_t count;
    } ARRAYS[] = {
        {"class_functions", (double[]){model->has_class_functions}, 1},
        {"is_svm", (double[]){model_is_svm(model)}, 1},
        {"is_scaled", (double[]){term->is_scaled}, 1},
        {"coefficients", term->coefficients, term->count * (model->n_classes - 1)},
        {"kernel", (double[]){term->kernel.kind, term->kernel.degree, term->kernel.gamma, term->kernel.coef0}, 4},
        {"cost", &model->provenance.cost, model->provenance.method && model_is_svm(model)},
        {"holds_weights", (double[]){term->holds_weights}, 1},
        {"scaling", (double[]){term->scaling.kind}, 1},
        {"nu", &model->provenance.nu, model->provenance.nu > 0},
        {"epsilon", &model->provenance.tube,
         model->type == SVM_EPSILON_SVR && model->provenance.method && model_is_svm(model)},
        {"noise", model->noise, 1},
        {"density_marks", model->density_marks, N_DENSITY_MARKS},
        {"is_never_negative", (double[]){model->is_never_negative}, 1},
        {"terms", (double[]){(double)model->n_terms}, 1}};
    Part part = {.room = room};
    part.numbers = numbers;
    for (size_t i = 0; i < sizeof ARRAYS / sizeof *ARRAYS; i++)
        if (strcmp(name, ARRAYS[i].name) == 0)
            put_all(&part, ARRAYS[i].numbers, ARRAYS[i].count);
    if (strcmp(name, "index_range") == 0)
        put_all(&part, (double[]){!model_counts_from_zero(model), (double)model_features(model)}, 2);
    if (model->schema)
        put_layout(&part, model->schema, name);
    put_scaling(&part, &term->scaling, name);
    put_per_pair(&part, model, name);
    for (size_t c = 0; strcmp(name, "class_sizes") == 0 && c < model->n_classes; c++)
        put(&part, (double)(term->starts[c + 1] - term->starts[c]));
    for (size_t pair = 0; strcmp(name, "iterations") == 0 && pair < pairs; pair++)
        put(&part, model->iterations ? (double)model->iterations[pair] : 0);
    for (size_t a = 0; strcmp(name, "pair_classes") == 0 && a < model->n_classes; a++)
        for (size_t b = a + 1; b < model->n_classes; b++)
            put_all(&part, (double[]){(double)a, (double)b}, 2);
    put_vectors(&part, term, name);
    return part.count;
}

const char *accgen_model_column_name(const accgen_model *model, size_t column) {
    return model->schema && column < model->schema->count ? model->schema->fields[column].name : NULL;
}

const char *accgen_model_category(const accgen_model *model, size_t column, size_t index) {
    const Field *field = model->schema && column < model->schema->count ? &model->schema->fields[column] : NULL;
    return field && index < field->n_categories ? field->categories[index].text : NULL;
}

const char *accgen_model_missing_code(const accgen_model *model, size_t index) {
    for (size_t i = 0; model->schema && i < model->schema->n_rules; i++)
        if (!model->schema->rules[i].becomes && index-- == 0)
            return model->schema->rules[i].text;
    return NULL;
}

const char *accgen_model_feature_name(const accgen_model *model, size_t feature) {
    TableFeature found = schema_feature(model->schema, feature < INT32_MAX ? (int32_t)feature + 1 : 0);
    return found.field && model->schema->has_names && !feature_is_indicator(found) ? found.field->name : NULL;
}

static bool all_finite(const double *numbers, size_t count, double above) {
    for (size_t i = 0; i < count; i++)
        if (!(isfinite(numbers[i]) && numbers[i] > above))
            return false;
    return true;
}

static bool take_scaling(Run *run, Model *model, size_t count, const double *centres, const double *spreads) {
    Scaling *scaling = &model->terms->scaling;
    int32_t *indices = arena_buffer(&model->arena, count, sizeof *indices);
    *scaling = (Scaling){SCALING_STANDARD,
                         {0},
                         arena_buffer(&model->arena, count, sizeof(double)),
                         arena_buffer(&model->arena, count, sizeof(double))};
    if (!call_has(run, spreads, "spreads") || !run_granted(run, &model->arena))
        return false;
    size_t kept = 0;
    for (size_t c = 0; c < count; c++) {
        if (!isfinite(centres[c]) || !(spreads[c] > 0))
            return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the centres must be finite, and the spreads above 0");
        indices[kept] = (int32_t)c + 1;
        scaling->centres[kept] = centres[c];
        scaling->spreads[kept] = spreads[c];
        kept += isfinite(spreads[c]) != 0;
    }
    return features_of_indices(&scaling->features, &model->arena, indices, kept) || run_out_of_memory(run);
}

static bool take_parts(Run *run, Model *model, const Dataset *data, const double *coefficients, const double *rho) {
    Arena *arena = &model->arena;
    bool has_classes = type_is_classifier((int)model->type);
    size_t n_classes = model->n_classes = has_classes ? data->names.count : 2;
    if (n_classes < 2 || !all_finite(coefficients, data->count * row_width(n_classes), -INFINITY) ||
        !all_finite(rho, pair_count(n_classes), -INFINITY))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a model needs two named labels or more, and finite numbers");
    Term term = {.count = data->count,
                 .starts = arena_array(arena, n_classes + 1, sizeof(size_t)),
                 .vectors = arena_copy(arena, data->rows, data->count, sizeof(Row)),
                 .coefficients = arena_copy(arena, coefficients, data->count, row_width(n_classes) * sizeof(double))};
    model->n_terms = 1;
    model->terms = arena_copy(arena, &term, 1, sizeof term);
    model->rho = arena_copy(arena, rho, pair_count(n_classes), sizeof *rho);
    model->labels = arena_buffer(arena, n_classes, sizeof *model->labels);
    model->schema = schema_copy(arena, data->schema);
    model->provenance.features = (size_t)data->largest_index;
    if (arena->failed || (has_classes && !names_copy(arena, &data->names, &model->names)) ||
        !rows_take_copies(arena, term.vectors, term.count))
        return run_out_of_memory(run);
    for (size_t c = 0, row = 0; c < n_classes; c++) {
        model->labels[c] = has_classes ? data->names.items[c].label : c == 0 ? 1 : -1;
        while (row < data->count && (!has_classes || data->labels[row] == model->labels[c]))
            row++;
        term.starts[c + 1] = row;
    }
    return term.starts[n_classes] == data->count ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the vectors do not rise by class");
}

static void take_as_log_odds(Run *run, Model *model) {
    size_t pairs = pair_count(model->n_classes);
    model->sigmoid_a = arena_buffer(&model->arena, pairs, sizeof(double));
    model->sigmoid_b = arena_array(&model->arena, pairs, sizeof(double));
    for (size_t pair = 0; run_granted(run, &model->arena) && pair < pairs; pair++)
        model->sigmoid_a[pair] = -1;
}

accgen_status accgen_model_new(const accgen_dataset *vectors, const double *coefficients, const double *rho,
                               const double *centres, const double *spreads, const accgen_options *options,
                               accgen_model **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    Kernel kernel = {(KernelKind)settings.kernel, (int)settings.degree, settings.gamma, settings.coef0};
    bool ok = call_begin(&run, options, error) && call_has(&run, vectors, "vectors") &&
              (!type_is_classifier(settings.type) || call_has(&run, vectors->labels, "the vectors' labels")) &&
              call_has(&run, coefficients, "coefficients") && call_has(&run, rho, "rho");
    if (ok && (kernel.kind == KERNEL_PRECOMPUTED || (kernel_has_gamma(kernel.kind) && kernel.gamma <= 0)))
        ok = RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "the kernel cannot be precomputed, and gamma must be a number");
    Model *model = ok ? model_new(&run) : NULL;
    if (model)
        model->type = (SvmType)settings.type;
    if (model && take_parts(&run, model, vectors, coefficients, rho) &&
        (!centres || take_scaling(&run, model, (size_t)vectors->largest_index, centres, spreads))) {
        model->terms->kernel = kernel;
        if (settings.vectors_are_weights)
            term_mark_weights(model->terms);
        if (settings.probability && type_is_classifier(settings.type))
            take_as_log_odds(&run, model);
    }
    *out = model_unless_failed(&run, model);
    return run_end(&run);
}
