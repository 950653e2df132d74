#include "model/class_order.h"

#include "data/classes.h"

/* `order` has the earlier number of each class. */
static void convert_outputs(const size_t *order, size_t n_classes, const double *outputs, double *converted) {
    for (size_t c = 1; c < n_classes; c++)
        converted[c - 1] = pair_of_outputs(outputs, order[0], order[c]);
}

static double *converted_outputs(Model *model, const size_t *order, const double *outputs) {
    double *converted = outputs ? arena_buffer(&model->arena, model_outputs(model), sizeof *converted) : NULL;
    if (converted)
        convert_outputs(order, model->n_classes, outputs, converted);
    return converted;
}

/* Weights belong to no class, and stay where they are. */
static void order_term(Model *model, const size_t *order, Term *term) {
    const Term old = *term;
    size_t outputs = model_outputs(model);
    if (!term_make_room(&model->arena, term, model->n_classes, old.count))
        return;
    for (size_t c = 0; c < model->n_classes; c++) {
        size_t own = old.holds_weights ? c : order[c];
        for (size_t v = old.starts[own]; v < old.starts[own + 1]; v++, term->count++) {
            term->vectors[term->count] = old.vectors[v];
            convert_outputs(order, model->n_classes, old.coefficients + v * outputs,
                            term->coefficients + term->count * outputs);
        }
        term->starts[c + 1] = term->count;
    }
}

static void order_provenance(Model *model, const size_t *order) {
    Provenance *provenance = &model->provenance;
    size_t count = model->n_classes;
    const double *old = provenance->earlier_effects;
    double *effects = old ? arena_buffer(&model->arena, provenance->n_earlier_effects, sizeof *effects) : NULL;
    for (size_t i = 0; effects && i < provenance->n_earlier_effects; i++)
        effects[i] = old[i / count * count + order[i % count]];
    provenance->earlier_effects = effects;
    provenance->class_rows = arena_pick(&model->arena, provenance->class_rows, order, count, sizeof(double));
    for (SourceRecord *record = provenance->sources; record < provenance->sources + provenance->n_sources; record++)
        record->gave = arena_pick(&model->arena, record->gave, order, count, sizeof(size_t));
}

bool model_order_classes(Run *run, const int32_t *labels, size_t count, Model *model) {
    size_t *order = arena_buffer(&model->arena, model->n_classes, sizeof *order), placed = 0;
    bool moves = false;
    for (size_t i = 0; order && i < count; i++) {
        size_t c = class_with_label(model->labels, model->n_classes, labels[i]);
        moves |= c != NO_CLASS && c != placed;
        if (c != NO_CLASS)
            order[placed++] = c;
    }
    if (!moves)
        return run_granted(run, &model->arena);
    for (size_t c = 0; c < model->n_classes; c++)
        if (class_with_label(labels, count, model->labels[c]) == NO_CLASS)
            order[placed++] = c;
    model->labels = arena_pick(&model->arena, model->labels, order, model->n_classes, sizeof(int32_t));
    model->rho = converted_outputs(model, order, model->rho);
    model->sigmoid_b = converted_outputs(model, order, model->sigmoid_b);
    for (Term *term = model->terms; term < model->terms + model->n_terms; term++)
        order_term(model, order, term);
    order_provenance(model, order);
    for (Precision precision = 0; model->predictor && precision < N_PRECISIONS; precision++) {
        Arena *kept = atomic_exchange(&model->predictor[precision], NULL);
        if (kept)
            arena_free(kept);
    }
    return run_granted(run, &model->arena);
}
