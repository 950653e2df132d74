#include "learn/functions.h"

#include "base/dense.h"
#include "predict/predictor.h"

typedef struct {
    double spread;
    const Lines *values;
} Values;

/* Adds a model's outputs to a place on each line. */
static void add_outputs(const double *outputs, double spread, const Lines *lines, size_t place) {
    if (lines->count == 1) {
        lines->at[0][place] += *outputs / spread;
        return;
    }
    double mean = dense_sum(outputs, lines->count - 1) / (double)lines->count;
    for (size_t c = 0; c < lines->count; c++)
        lines->at[c][place] += LOG_ODDS_OF_MARGIN * (mean - (c ? outputs[c - 1] : 0));
}

static double output_at(const Lines *lines, double spread, size_t output, size_t place) {
    return lines->count == 1 ? spread * lines->at[0][place]
                             : (lines->at[0][place] - lines->at[output + 1][place]) / LOG_ODDS_OF_MARGIN;
}

static void add_row(void *context, const RowDecisions *row) {
    const Values *values = context;
    add_outputs(row->values, values->spread, values->values, row->number);
}

bool functions_add_values(Run *run, const Model *model, double spread, const Row *rows, const Lines *values) {
    return model->n_terms == 0 ||
           model_visit(run, model, values->count == 1 ? PRECISION_FULL : PRECISION_SIGN,
                       (Visit){rows, values->width, add_row, &(Values){spread, values}, .takes_outputs = true});
}

/* Each output has a vector of weights, which counts for it alone. */
static bool add_linear_term(Arena *arena, const Basis *basis, const Lines *weights, double spread, Model *model) {
    size_t outputs = model_outputs(model), count = basis->features.count;
    Term *term = &model->terms[model->n_terms++];
    *term = basis->linear;
    term->is_scaled = term->scaling.kind != SCALING_NONE;
    double *values = arena_buffer(arena, outputs, count * sizeof *values);
    if (!term_make_room(arena, term, model->n_classes, outputs))
        return false;
    for (size_t output = 0; output < outputs; output++, values += count) {
        for (size_t slot = 0; slot < count; slot++)
            values[slot] = output_at(weights, spread, output, basis->first_linear + slot);
        model->rho[output] += dense_dot(values, basis->centres, count);
        term->coefficients[output * outputs + output] = 1;
        term->vectors[term->count++] = sparse_row(values, basis->features.indices, count);
    }
    for (size_t c = 0; c < model->n_classes; c++)
        term->starts[c + 1] = outputs;
    term_mark_weights(term);
    return true;
}

bool functions_add_weights(Arena *arena, const Basis *basis, const Lines *weights, double spread, Model *model) {
    size_t outputs = model_outputs(model);
    for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++) {
        Term *term = &model->terms[model->n_terms++];
        *term = part->term;
        if (!(term->coefficients = arena_buffer(arena, term->count, outputs * sizeof(double))))
            return false;
        for (size_t i = 0; i < term->count * outputs; i++)
            term->coefficients[i] = output_at(weights, spread, i % outputs, part->first + i / outputs);
    }
    for (size_t output = 0; output < outputs; output++)
        model->rho[output] -= output_at(weights, spread, output, basis->constant);
    return basis->features.count == 0 || add_linear_term(arena, basis, weights, spread, model);
}

static void take_linear_term(const Basis *basis, const Term *term, double spread, const Lines *weights) {
    size_t outputs = larger_size(1, weights->count - 1);
    for (size_t v = 0; v < term->count; v++) {
        /* The vector's coefficient in each line, in the padding after the constant. */
        for (size_t c = 0; c < weights->count; c++)
            weights->at[c][basis->constant + 1] = 0;
        add_outputs(term->coefficients + v * outputs, spread, weights, basis->constant + 1);
        for (size_t c = 0; c < weights->count; c++)
            features_add_row(&basis->features, &term->vectors[v], weights->at[c][basis->constant + 1],
                             weights->at[c] + basis->first_linear);
    }
    for (size_t c = 0; c < weights->count; c++) {
        weights->at[c][basis->constant + 1] = 0;
        weights->at[c][basis->constant] +=
            dense_dot(weights->at[c] + basis->first_linear, basis->centres, basis->features.count);
    }
}

void functions_take_weights(const Basis *basis, double spread, Model *model, const Lines *weights) {
    const RadialPart *part = basis->radial;
    size_t kept = 0;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        if (term->variance > 0 && term->vectors == basis->linear.vectors) {
            take_linear_term(basis, term, spread, weights);
        } else if (part < basis->radial + basis->n_radial && term->vectors == part->term.vectors) {
            for (size_t v = 0; v < term->count; v++)
                add_outputs(term->coefficients + v * model_outputs(model), spread, weights, part->first + v);
            part++;
        } else {
            model->terms[kept++] = *term;
        }
    }
    model->n_terms = kept;
}

void functions_take_offsets(const Basis *basis, double spread, Model *model, const Lines *weights) {
    for (size_t output = 0; output < model_outputs(model); output++)
        model->rho[output] = -model->rho[output];
    add_outputs(model->rho, spread, weights, basis->constant);
    memset(model->rho, 0, model_outputs(model) * sizeof(double));
}

static Term *term_like(const Model *model, const Term *other) {
    for (Term *term = model->terms; term < model->terms + model->n_terms; term++)
        if (term->variance == 0 && term->is_scaled == other->is_scaled && kernel_equal(&term->kernel, &other->kernel) &&
            scaling_equal(&term->scaling, &other->scaling) && terms_share_vectors(term, other))
            return term;
    return NULL;
}

bool functions_add_model(Arena *arena, const Model *other, double factor, Model *model) {
    size_t outputs = model_outputs(model);
    for (size_t output = 0; output < outputs; output++)
        model->rho[output] += factor * other->rho[output];
    for (const Term *added = other->terms; added < other->terms + other->n_terms; added++) {
        Term *term = term_like(model, added);
        if (!term) {
            *(term = &model->terms[model->n_terms++]) = *added;
            term->variance = 0;
            term->origins = NULL;
            if (!(term->coefficients = arena_array(arena, added->count, outputs * sizeof(double))))
                return false;
        }
        for (size_t i = 0; i < added->count * outputs; i++)
            term->coefficients[i] += factor * added->coefficients[i];
    }
    return true;
}

Model functions_new(Arena *arena, const Model *like, size_t most_terms) {
    return (Model){.type = like->type,
                   .n_classes = like->n_classes,
                   .has_class_functions = like->has_class_functions,
                   .labels = like->labels,
                   .names = like->names,
                   .schema = like->schema,
                   .terms = arena_array(arena, most_terms, sizeof(Term)),
                   .rho = arena_array(arena, model_outputs(like), sizeof(double))};
}
