#include "transfer/methods/merge_terms.h"

#include "transfer/methods/source_values.h"

typedef struct {
    const Term *term;
    SourceRecord *record;  /* NULL for the model's own */
    const double *weights; /* pair p's is weights[p * stride] */
    size_t stride;
    size_t home; /* the new term that it joins */
} Part;

static void add_class(const Part *part, size_t n_classes, size_t c, Term *term) {
    for (size_t v = part->term->starts[c]; v < part->term->starts[c + 1]; v++) {
        bool is_needed = false;
        for (size_t other = 0; other < n_classes; other++) {
            if (other == c)
                continue;
            double coefficient = part->weights[pair_index(n_classes, c, other) * part->stride] *
                                 term_coefficient(part->term, n_classes, v, c, other);
            term->coefficients[term->count * (n_classes - 1) + column_against(c, other)] = coefficient;
            is_needed |= coefficient != 0;
        }
        term->vectors[term->count] = part->term->vectors[v];
        term->origins[term->count] = part->term->origins ? part->term->origins[v] : SIZE_MAX;
        term->count += is_needed;
        term->holds_weights |= is_needed && part->term->holds_weights;
        if (part->record) {
            part->record->held += is_needed;
            part->record->gave[c] += is_needed;
        }
    }
}

static void join_parts(Model *model, const Part *parts, size_t n_parts, size_t home, Term *term) {
    Arena *arena = &model->arena;
    size_t most = 0;
    for (size_t p = 0; p < n_parts; p++)
        most += parts[p].home == home ? parts[p].term->count : 0;
    Scaling borrowed = term->scaling;
    term->starts = arena_array(arena, model->n_classes + 1, sizeof *term->starts);
    term->vectors = arena_buffer(arena, most, sizeof *term->vectors);
    term->origins = arena_buffer(arena, most, sizeof *term->origins);
    term->coefficients = arena_buffer(arena, most, (model->n_classes - 1) * sizeof(double));
    if (!scaling_copy(arena, &borrowed, &term->scaling))
        return;
    for (size_t c = 0; c < model->n_classes; c++) {
        for (size_t p = 0; p < n_parts; p++)
            if (parts[p].home == home)
                add_class(&parts[p], model->n_classes, c, term);
        term->starts[c + 1] = term->count;
    }
    rows_take_copies(arena, term->vectors, term->count);
}

/* Adds the source's offsets, and records its mean weight. Returns whether it has any. */
static bool mix_offsets(const Plan *plan, const double *mixes, size_t source, Model *model) {
    const Opinions *opinions = plan->context;
    SourceRecord *record = &model->provenance.sources[source];
    size_t pairs = pair_count(model->n_classes);
    double total = 0;
    bool is_mixed = false;
    for (size_t pair = 0; pair < pairs; pair++) {
        double weight = mixes[pair * plan->n_mixed + source];
        if (weight != 0)
            model->rho[pair] += weight * opinions->list[source].model.rho[pair];
        is_mixed |= weight != 0;
        total += weight;
    }
    if (record->outcome == SOURCE_USED) {
        record->weight = total / (double)pairs;
        record->outcome = is_mixed ? SOURCE_USED : SOURCE_SURPLUS;
    }
    return is_mixed;
}

bool merge_sources(Run *run, const Plan *plan, const double *mixes, Model *model) {
    static const double WHOLE = 1;
    const Opinions *opinions = plan->context;
    size_t most = 1, n_parts = 0, n_terms = 0;
    for (size_t s = 0; s < opinions->count; s++)
        most += opinions->list[s].model.n_terms;
    Part *parts = arena_buffer(&model->arena, most, sizeof *parts);
    Term *terms = arena_array(&model->arena, most, sizeof *terms);
    if (!run_granted(run, &model->arena))
        return false;
    parts[n_parts++] = (Part){model->terms, NULL, &WHOLE, 0};
    for (size_t s = 0; s < opinions->count; s++)
        for (size_t t = 0, count = mix_offsets(plan, mixes, s, model) ? opinions->list[s].model.n_terms : 0; t < count;
             t++)
            parts[n_parts++] =
                (Part){&opinions->list[s].model.terms[t], &model->provenance.sources[s], mixes + s, plan->n_mixed};
    /* An empty term of the model's own gives way, so that it alone does not make the model need accgen. */
    for (Part *part = parts + (n_parts > 1 && model->terms->count == 0); part < parts + n_parts; part++) {
        while (part->home < n_terms && !(kernel_equal(&terms[part->home].kernel, &part->term->kernel) &&
                                         scaling_equal(&terms[part->home].scaling, &part->term->scaling)))
            part->home++;
        if (part->home == n_terms)
            terms[n_terms++] = (Term){part->term->kernel, part->term->scaling};
    }
    for (size_t t = 0; t < n_terms && !model->arena.failed; t++)
        join_parts(model, parts, n_parts, t, &terms[t]);
    model->terms = terms;
    model->n_terms = n_terms;
    return run_granted(run, &model->arena);
}
