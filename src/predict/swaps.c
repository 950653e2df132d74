#include "predict/swaps.h"

#include "kernel/distances.h"
#include "predict/predict.h"

#include <math.h>

enum { LEAST_FEATURES = 400, MOST_VALUES = 1 << 24 };

bool swaps_suit(const Model *model, size_t n_rows) {
    bool suits = model->n_classes > 1 && model_features(model) >= LEAST_FEATURES &&
                 n_rows * (model_vectors(model) + pair_count(model->n_classes)) <= MOST_VALUES;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++)
        suits &= (term->kernel.kind == KERNEL_RBF || term->kernel.kind == KERNEL_LINEAR) &&
                 term->scaling.kind != SCALING_UNIT;
    return suits;
}

static bool open_term(Run *run, Arena *arena, const Term *term, const Dataset *data, SwapTerm *swap) {
    bool is_radial = term->kernel.kind == KERNEL_RBF;
    size_t count = is_radial ? data->count * term->count : 0;
    swap->vectors = term_scaled_vectors(run, arena, term, is_radial);
    swap->rows = scaling_apply(run, arena, &term->scaling, true, data->rows, data->count);
    swap->values = arena_buffer(arena, count, sizeof(double));
    bool ok = run_granted(run, arena) && run_ok(run) &&
              (count == 0 || squared_distances(run, swap->rows, data->count, swap->vectors, term->count, swap->values));
    for (size_t i = 0; ok && i < count; i++)
        swap->values[i] *= -term->kernel.gamma;
    return ok;
}

bool swaps_open(Run *run, Arena *arena, const Model *model, const Dataset *data, Swaps *swaps) {
    *swaps = (Swaps){model, data, arena_buffer(arena, data->count, pair_count(model->n_classes) * sizeof(double)),
                     arena_buffer(arena, model->n_terms, sizeof(SwapTerm))};
    bool ok =
        run_granted(run, arena) && model_predict(run, model, data, (Predictions){.decisions = swaps->decisions}, 0);
    for (size_t t = 0; ok && t < model->n_terms; t++)
        ok = open_term(run, arena, &model->terms[t], data, &swaps->terms[t]);
    return ok;
}

/* Per row and vector, for one feature: adds the change in the product, or in the radial kernel's logarithm. */
static void add_feature(const Term *term, const SwapTerm *swap, size_t n_rows, int32_t index, const size_t *donors,
                        double *column, double *changes) {
    bool has_column = false;
    for (size_t r = 0; r < n_rows; r++, changes += term->count) {
        double before = row_lookup(&swap->rows[r], index), after = row_lookup(&swap->rows[donors[r]], index);
        for (size_t v = 0; !has_column && before != after && v < term->count; v++)
            column[v] = row_lookup(&swap->vectors[v], index);
        has_column |= before != after;
        for (size_t v = 0; before != after && v < term->count; v++)
            changes[v] +=
                (after - before) *
                (term->kernel.kind == KERNEL_RBF ? term->kernel.gamma * (2 * column[v] - after - before) : column[v]);
    }
}

/* With class functions it adds to the outputs alone. */
static void add_changes(const Model *model, const Term *term, const double *logarithms, const double *changes,
                        double *decisions) {
    size_t n_classes = model->n_classes, width = row_width(n_classes);
    for (size_t own = 0; own < n_classes; own++) {
        for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++) {
            if (changes[v] == 0)
                continue;
            double change = logarithms ? exp(fmin(0, logarithms[v] + changes[v])) - exp(logarithms[v]) : changes[v];
            for (size_t column = 0; column < width; column++)
                decisions[model->has_class_functions ? column : pair_index(n_classes, own, column + (column >= own))] +=
                    change * term->coefficients[v * width + column];
        }
    }
}

bool swaps_predict(Run *run, const Swaps *swaps, const IndexSpans *column, const size_t *donors, double *labels) {
    const Model *model = swaps->model;
    size_t n_rows = swaps->data->count, pairs = pair_count(model->n_classes);
    Arena arena = {0};
    double *decisions = arena_copy(&arena, swaps->decisions, n_rows * pairs, sizeof *decisions);
    for (size_t t = 0; t < model->n_terms; t++) {
        const Term *term = &model->terms[t];
        const SwapTerm *swap = &swaps->terms[t];
        double *changes = arena_array(&arena, n_rows + 1, term->count * sizeof *changes);
        int32_t each = term->scaling.ramps ? MOST_RAMPS : 1; /* scaled features for one of the data's */
        for (size_t span = 0; span < 2; span++)
            for (int32_t index = each * column->first[span]; !arena.failed && index < each * column->end[span]; index++)
                add_feature(term, swap, n_rows, index, donors, changes + n_rows * term->count, changes);
        for (size_t r = 0; !arena.failed && r < n_rows; r++)
            add_changes(model, term, term->kernel.kind == KERNEL_RBF ? swap->values + r * term->count : NULL,
                        changes + r * term->count, decisions + r * pairs);
    }
    bool ok = run_granted(run, &arena) && model_label_decisions(run, model, swaps->data, decisions, labels);
    arena_free(&arena);
    return ok;
}
