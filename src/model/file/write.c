#include "model/file/model_file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* 15 digits where those give the same double back, which keeps data as it was typed, and otherwise 17.
 * Powers of ten up to 1e22 are exact, so the quotient is what a reader would get. */
static int exact_digits(double value) {
    double decimals = 14 - floor(log10(fabs(value))), unit = pow(10, decimals);
    return decimals >= 0 && decimals <= 22 && round(value * unit) / unit == value ? 15 : 17;
}

typedef struct {
    const Term *term;
    size_t columns;
} Vectors;

static char *format_vector(const void *context, size_t index, char *text) {
    const Vectors *vectors = context;
    const Row *row = &vectors->term->vectors[index];
    const double *coefficients = vectors->term->coefficients + index * vectors->columns;
    for (size_t column = 0; column < vectors->columns; column++)
        text += snprintf(text, NUMBER_BYTES, "%.17g ", coefficients[column] + 0.0); /* never -0 */
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        text += snprintf(text, NUMBER_BYTES, "%d:%.*g ", row_index(row, entry), exact_digits(value), value);
    }
    *text = '\n';
    return text + 1;
}

static void write_vectors(Run *run, Output *output, const Model *model, const Term *term, const char *heading) {
    bool has_classes = type_is_classifier((int)model->type);
    size_t longest = 0;
    for (size_t v = 0; v < term->count; v++)
        longest = larger_size(longest, term->vectors[v].count);
    if (has_classes || term != model->terms)
        output_print(run, output, "nr_sv");
    for (size_t c = 0; (has_classes || term != model->terms) && c < model->n_classes; c++)
        output_print(run, output, " %zu%s", term->starts[c + 1] - term->starts[c],
                     c + 1 < model->n_classes ? "" : "\n");
    output_print(run, output, "%s\n", heading);
    output_items(run, output, term->count, (model->n_classes + longest) * NUMBER_BYTES, format_vector,
                 &(Vectors){term, row_width(model->n_classes)});
}

static void write_kernel(Run *run, Output *output, const Kernel *kernel) {
    output_print(run, output, "kernel_type %s\n", KERNEL_NAMES[kernel->kind]);
    if (kernel->kind == KERNEL_POLYNOMIAL)
        output_print(run, output, "degree %d\n", kernel->degree);
    if (kernel_has_gamma(kernel->kind))
        output_print(run, output, "gamma %.17g\n", kernel->gamma);
    if (kernel_has_coef0(kernel->kind))
        output_print(run, output, "coef0 %.17g\n", kernel->coef0);
}

static void write_numbers(Run *run, Output *output, const char *key, const double *numbers, size_t count) {
    if (!numbers)
        return;
    output_print(run, output, "%s", key);
    for (size_t i = 0; i < count; i++)
        output_print(run, output, " %.17g", numbers[i] + 0.0);
    output_print(run, output, "\n");
}

static void write_first_term(Run *run, Output *output, const Model *model) {
    output_print(run, output, "svm_type %s\n", SVM_TYPE_NAMES[model->type]);
    bool is_plain = model->n_terms == 1 && model->terms->scaling.kind == SCALING_NONE &&
                    !names_have_text(&model->names) && !model->class_factors && !model->has_class_functions;
    for (size_t c = 0; model->schema && c < model->schema->count; c++)
        is_plain &= model->schema->fields[c].role != ROLE_CATEGORY;
    if (!is_plain)
        output_print(run, output, ACCGEN_ONLY_KEY "\n");
    if (model->has_class_functions)
        output_print(run, output, "class_functions\n");
    write_kernel(run, output, &model->terms->kernel);
    output_print(run, output, "nr_class %zu\ntotal_sv %zu\n", model->n_classes, model->terms->count);
    size_t outputs = model_outputs(model);
    write_numbers(run, output, "rho", model->rho, outputs);
    for (size_t c = 0; type_is_classifier((int)model->type) && c < model->n_classes; c++)
        output_print(run, output, "%s %d%s", c ? "" : "label", model->labels[c], c + 1 < model->n_classes ? "" : "\n");
    write_numbers(run, output, "probA", model->noise ? model->noise : model->sigmoid_a, outputs);
    write_numbers(run, output, "probB", model->sigmoid_b, outputs);
    write_numbers(run, output, "prob_density_marks", model->density_marks, N_DENSITY_MARKS);
    char heading[32];
    snprintf(heading, sizeof heading, "SV accgen %d", FORMAT_VERSION);
    write_vectors(run, output, model, model->terms, heading);
}

static void write_guesses(Run *run, Output *output, const Term *term) {
    if (term_guesses(term) == 0)
        return;
    output_print(run, output, "guesses %zu", term_guesses(term));
    for (size_t v = 0; v < term->count; v++)
        if (term->vectors[v].nature.is_guess)
            output_print(run, output, " %zu", v + 1);
    output_print(run, output, "\n");
}

static void write_members(Run *run, Output *output, const Term *term) {
    bool all_raw = true;
    for (size_t v = 0; v < term->count; v++)
        all_raw &= row_is_raw(&term->vectors[v]);
    if (all_raw)
        return;
    output_print(run, output, "members");
    for (const Row *row = term->vectors; row < term->vectors + term->count; row++)
        output_print(run, output, " %d", row_is_raw(row) ? 1 : row->nature.members);
    output_print(run, output, "\n");
}

static void write_ramps(Run *run, Output *output, const Ramps *ramps) {
    for (const Ramp *ramp = ramps->at; ramp < ramps->at + ramps->count; ramp++)
        output_print(run, output, " %.*g %.*g %.17g", exact_digits(ramp->low), ramp->low, exact_digits(ramp->high),
                     ramp->high, ramp->factor);
}

static void write_term_notes(Run *run, Output *output, const Term *term) {
    const Scaling *scaling = &term->scaling;
    write_guesses(run, output, term);
    write_members(run, output, term);
    if (term->holds_weights)
        output_print(run, output, "weights\n");
    if (term->is_grid)
        output_print(run, output, "grid\n");
    if (term->is_scaled)
        output_print(run, output, "scaled\n");
    if (term->variance > 0)
        output_print(run, output, "basis %.17g\n", term->variance);
    if (scaling->kind == SCALING_NONE)
        return;
    output_print(run, output, "scaling %s %zu\n", SCALING_NAMES[scaling->kind], scaling->features.count);
    for (size_t slot = 0; slot < scaling->features.count; slot++) {
        output_print(run, output, "%d %.17g %.17g", scaling->features.indices[slot], scaling->centres[slot],
                     scaling->spreads[slot]);
        if (scaling->ramps)
            write_ramps(run, output, &scaling->ramps[slot]);
        output_print(run, output, "\n");
    }
}

static void write_measure(Run *run, Output *output, double value) {
    if (isfinite(value))
        output_print(run, output, " %.6g", value);
    else
        output_print(run, output, " -");
}

/* As one word. */
static void write_text(Run *run, Output *output, const char *text) {
    output_print(run, output, *text ? " " : " -");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool plain = *at > ' ' && *at < 0x7f && !strchr("%#:", *at) && strcmp(text, "-") != 0;
        output_print(run, output, plain ? "%c" : "%%%02X", *at);
    }
}

static void write_field(Run *run, Output *output, const Field *field) {
    output_print(run, output, "column %s", ROLE_NAMES[field->role]);
    write_text(run, output, field->name);
    if (field->role == ROLE_NUMBER)
        output_print(run, output, " %.17g %.*g %.*g", isnan(field->mean) ? 0 : field->mean, exact_digits(field->least),
                     field->least, exact_digits(field->greatest), field->greatest);
    if (field->role == ROLE_CATEGORY)
        output_print(run, output, " %zu", field->n_categories);
    for (size_t i = 0; field->role == ROLE_CATEGORY && i < field->n_categories; i++) {
        output_print(run, output, "\n%.17g", field->categories[i].share);
        write_text(run, output, field->categories[i].text);
    }
    output_print(run, output, "\n");
}

static void write_marked_columns(Run *run, Output *output, const Schema *schema) {
    static const char *const KEYS[] = {"never_negative", "any_case", "no_affix", "no_fill"};
    for (size_t kind = 0; schema && kind < sizeof KEYS / sizeof *KEYS; kind++) {
        size_t count = 0;
        for (size_t c = 0; c < schema->count; c++) {
            const Field *field = &schema->fields[c];
            if ((bool[]){field->is_never_negative, field->ignores_case, field->affix && !*field->affix,
                         isnan(field->mean)}[kind])
                output_print(run, output, "%s %zu", count++ ? "" : KEYS[kind], c + 1);
        }
        output_print(run, output, "%s", count ? "\n" : "");
    }
}

static void write_gaps(Run *run, Output *output, const Schema *schema) {
    output_print(run, output, "gaps");
    for (const Field *field = schema->fields; field < schema->fields + schema->n_given; field++)
        output_print(run, output, " %.2g", field_width(field) ? field->gap_share : 0);
    output_print(run, output, "\n");
}

static void write_affixes(Run *run, Output *output, const Schema *schema) {
    for (size_t c = 0; c < schema->count; c++) {
        if (schema->fields[c].affix && *schema->fields[c].affix) {
            output_print(run, output, "affix %zu", c + 1);
            write_text(run, output, schema->fields[c].affix);
            output_print(run, output, "\n");
        }
    }
}

static void write_gap_features(Run *run, Output *output, size_t column, const Field *field) {
    for (size_t i = 0; i < field->n_gaps; i++) {
        output_print(run, output, "gap_feature %zu %.17g", column + 1, field->gaps[i].share);
        write_text(run, output, field->gaps[i].text);
        output_print(run, output, "\n");
    }
}

static void write_layout(Run *run, Output *output, const Model *model) {
    for (size_t i = 0; i < model->names.count; i++) {
        output_print(run, output, "name");
        write_text(run, output, model->names.items[i].text);
        output_print(run, output, "\n");
    }
    const Schema *schema = model->schema;
    for (size_t c = 0; schema && c < schema->count; c++) {
        if (c == schema->n_given)
            output_print(run, output, "optional\n");
        write_field(run, output, &schema->fields[c]);
    }
    for (size_t c = 0; schema && c < schema->count; c++)
        if (schema->fields[c].score != SCORE_NONE && schema->fields[c].role == ROLE_NUMBER)
            output_print(run, output, "score %zu %s\n", c + 1,
                         schema->fields[c].score == SCORE_ANY ? "any" : "probability");
    write_marked_columns(run, output, schema);
    if (schema)
        write_affixes(run, output, schema);
    if (schema && schema->knows_gaps)
        write_gaps(run, output, schema);
    for (size_t c = 0; schema && c < schema->count; c++)
        write_gap_features(run, output, c, &schema->fields[c]);
    for (size_t i = 0; schema && i < schema->n_rules; i++) {
        const Rule *rule = &schema->rules[i];
        output_print(run, output, rule->becomes ? "relabel" : "missing %zu", rule->column);
        write_text(run, output, rule->text);
        if (rule->becomes)
            write_text(run, output, rule->becomes);
        output_print(run, output, "\n");
    }
}

static void write_source(Run *run, Output *output, const Model *model, const SourceRecord *source) {
    output_print(run, output, "source");
    write_text(run, output, source->name);
    output_print(run, output, " %s", OUTCOME_NAMES[source->outcome]);
    write_measure(run, output, source->divergence);
    write_measure(run, output, source->evidence);
    write_measure(run, output, source->weight);
    output_print(run, output, " %zu", source->held);
    for (size_t c = 0; c < model->n_classes; c++)
        output_print(run, output, " %zu", source->gave[c]);
    output_print(run, output, "\n");
}

static void write_profile(Run *run, Output *output, const Profile *profile) {
    if (profile->n_rows == 0)
        return;
    output_print(run, output, "profile %zu %zu %zu", profile->n_rows, profile->features.count, profile->n_distances);
    for (size_t i = 0; i < profile->n_distances; i++)
        output_print(run, output, " %.9g", profile->distances[i]);
    for (size_t slot = 0; slot < profile->features.count; slot++) {
        const ColumnProfile *column = &profile->columns[slot];
        output_print(run, output, "\n%d %.17g %.17g", profile->features.indices[slot], column->mean, column->spread);
        for (size_t cut = 0; cut < N_CUTS; cut++)
            output_print(run, output, " %zu", column->above[cut]);
    }
    output_print(run, output, "\n");
}

static void write_row(Run *run, Output *output, const Row *row) {
    output_print(run, output, " %u", row->count);
    for (size_t entry = 0; entry < row->count; entry++)
        output_print(run, output, " %d %.17g", row_index(row, entry), row_value(row, entry));
}

static void write_uncertainty(Run *run, Output *output, const Uncertainty *uncertainty) {
    write_numbers(run, output, "error_quantiles", uncertainty->quantiles, N_LEVELS);
    output_print(run, output, "error_scale %.17g %.17g %.17g %.17g %.17g", uncertainty->size, uncertainty->centre,
                 uncertainty->spread, uncertainty->slope, uncertainty->leverage);
    write_row(run, output, &uncertainty->slopes);
    write_row(run, output, &uncertainty->inflations);
    output_print(run, output, "\n");
}

static void write_earlier_effects(Run *run, Output *output, const Provenance *provenance) {
    output_print(run, output, "earlier_effects %zu", provenance->n_earlier_effects);
    for (size_t i = 0; i < provenance->n_earlier_effects; i++)
        output_print(run, output, " %.6g", provenance->earlier_effects[i] + 0.0);
    output_print(run, output, "\n");
}

static bool write_trailer(Run *run, Output *output, const Model *model) {
    write_term_notes(run, output, model->terms);
    for (const Term *term = model->terms + 1; term < model->terms + model->n_terms; term++) {
        output_print(run, output, "term\n");
        write_kernel(run, output, &term->kernel);
        write_vectors(run, output, model, term, "SV");
        write_term_notes(run, output, term);
    }
    write_layout(run, output, model);
    write_profile(run, output, &model->profile);
    const Provenance *provenance = &model->provenance;
    if (model->uncertainty)
        write_uncertainty(run, output, model->uncertainty);
    if (model->is_never_negative)
        output_print(run, output, "no_negative_values\n");
    if (provenance->earlier_effects)
        write_earlier_effects(run, output, provenance);
    if (provenance->method)
        output_print(run, output, "method %s\n", provenance->method);
    if (provenance->method && model_is_svm(model))
        output_print(run, output, "cost %.17g\n", provenance->cost);
    if (provenance->method)
        output_print(run, output, "features %zu\n", provenance->features);
    if (provenance->nu > 0 || provenance->tube > 0)
        output_print(run, output, provenance->nu > 0 ? "nu %.17g\n" : "epsilon %.17g\n",
                     fmax(provenance->nu, provenance->tube));
    const Changes *changes = provenance->changes;
    write_numbers(run, output, "class_factors", model->class_factors, model->n_classes);
    write_numbers(run, output, "rows", provenance->class_rows, model->n_classes);
    write_numbers(run, output, "skill", provenance->skill, 1);
    if (changes)
        output_print(run, output, "changes %.6g %.6g %.6g %.6g\n", changes->factor, changes->shift, changes->correction,
                     changes->svm_share);
    if (provenance->blend)
        output_print(run, output, "blend %zu\n", provenance->blend);
    if (provenance->reduction.vectors)
        output_print(run, output, "reduced %zu %.6g\n", provenance->reduction.vectors, provenance->reduction.change);
    for (size_t s = 0; s < provenance->n_sources; s++)
        write_source(run, output, model, &provenance->sources[s]);
    return output_print(run, output, "crc32 %lu\n", (unsigned long)output->checksum);
}

bool model_write(Run *run, const Model *model, Output *output) {
    write_first_term(run, output, model);
    return write_trailer(run, output, model);
}
