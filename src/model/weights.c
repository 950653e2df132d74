#include "model/weights.h"

#include <math.h>

enum { FEW_WEIGHTS = 100000 };

static void add_weights(const Term *term, const Features *features, size_t n_classes, size_t own, size_t other,
                        double *weights) {
    for (size_t v = term->starts[own]; v < term->starts[own + 1]; v++)
        features_add_row(features, &term->vectors[v], term_coefficient(term, n_classes, v, own, other), weights);
}

bool term_sum_vectors(Arena *arena, size_t n_classes, const Features *features, Term *term) {
    Term summed = *term;
    term_make_room(arena, &summed, n_classes, pair_count(n_classes));
    double *weights = arena_array(arena, pair_count(n_classes), features->count * sizeof *weights);
    for (size_t a = 0; a < n_classes && !arena->failed; a++) {
        for (size_t b = a + 1; b < n_classes; b++, weights += features->count) {
            add_weights(term, features, n_classes, a, b, weights);
            add_weights(term, features, n_classes, b, a, weights);
            summed.coefficients[coefficient_index(n_classes, summed.count, a, b)] = 1;
            summed.vectors[summed.count++] = sparse_row(weights, features->indices, features->count);
        }
        summed.starts[a + 1] = summed.count;
    }
    *term = summed;
    return !arena->failed;
}

/* Rewrites a pair's weights in the data's units. An affine scaling goes into them and rho. The others stay, and the
 * vector becomes one that they map to w / |w|. Returns its coefficient. */
static double unscale(const Scaling *scaling, const Features *features, double *weights, double *rho) {
    double length = 0;
    for (size_t slot = 0; slot < features->count; slot++)
        length = hypot(length, weights[slot]);
    for (size_t slot = 0; slot < features->count && scaling->features.count > 0; slot++) {
        double centre = scaling->centres[slot], spread = scaling->spreads[slot];
        if (scaling->kind == SCALING_LOG) {
            double logarithm = centre + (length > 0 ? spread * weights[slot] / length : 0);
            weights[slot] = copysign(expm1(fabs(logarithm)), logarithm);
        } else {
            weights[slot] /= spread;
            *rho += weights[slot] * centre;
        }
    }
    return scaling_is_affine(scaling) ? 1 : length;
}

bool terms_have_weights(const Term *terms, size_t count) {
    bool have = true;
    for (const Term *term = terms; term < terms + count; term++)
        have &= term->kernel.kind == KERNEL_LINEAR && term->scaling.kind <= SCALING_UNIT && !term->is_scaled &&
                (count == 1 || scaling_is_affine(&term->scaling));
    return have;
}

static bool term_as_weights(Run *run, Arena *arena, size_t n_classes, Term *term, double *rho) {
    if (!(term->vectors = (Row *)scaling_apply(run, arena, &term->scaling, false, term->vectors, term->count)))
        return false;
    Features features = term->scaling.features;
    if ((features.count == 0 && !features_of_rows(&features, arena, term->vectors, term->count)) ||
        !term_sum_vectors(arena, n_classes, &features, term))
        return run_out_of_memory(run);
    for (size_t a = 0, pair = 0; a < n_classes; a++) {
        for (size_t b = a + 1; b < n_classes; b++, pair++) {
            term->coefficients[coefficient_index(n_classes, pair, a, b)] =
                unscale(&term->scaling, &features, (double *)term->vectors[pair].values, &rho[pair]);
        }
    }
    term->scaling = scaling_is_affine(&term->scaling) ? (Scaling){0} : term->scaling;
    return true;
}

bool term_shorten_linear(Run *run, Arena *arena, size_t n_classes, Term *term, double *rho) {
    Features features;
    if (!scaling_is_affine(&term->scaling) || term->is_scaled)
        return true;
    if (!features_of_rows(&features, arena, term->vectors, term->count))
        return run_out_of_memory(run);
    if (pair_count(n_classes) * features.count > 4 * rows_entries(term->vectors, term->count) + FEW_WEIGHTS)
        return true;
    if (!term_as_weights(run, arena, n_classes, term, rho))
        return false;
    term_mark_weights(term);
    return true;
}

static bool add_to_weights(Arena *arena, const Term *other, Term *term) {
    RowWriter writer =
        row_writer(arena, rows_entries(term->vectors, term->count) + rows_entries(other->vectors, other->count));
    for (size_t v = 0; !arena->failed && v < term->count; v++) {
        for (RowPair both = {&term->vectors[v], &other->vectors[v]}; row_pair_next(&both);)
            row_put(&writer, both.index, both.in_a + both.in_b);
        term->vectors[v] = row_finish(&writer);
    }
    return !arena->failed;
}

Model *model_as_weights(Run *run, Arena *arena, const Model *model) {
    if (!terms_have_weights(model->terms, model->n_terms)) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "only a model with the linear kernel (-t 0) in all its terms has weights");
        return NULL;
    }
    Model *view = model_in_pairs(arena, model);
    if (!run_granted(run, arena))
        return NULL;
    double *rho = arena_copy(arena, view->rho, pair_count(model->n_classes), sizeof *rho);
    SourceRecord *records = arena_copy(arena, model->provenance.sources, model->provenance.n_sources, sizeof *records);
    for (size_t t = 0; run_granted(run, arena) && t < model->n_terms; t++)
        if (!term_as_weights(run, arena, model->n_classes, &view->terms[t], rho) ||
            (t > 0 && !add_to_weights(arena, &view->terms[t], view->terms)))
            break;
    if (!run_granted(run, arena) || !run_ok(run))
        return NULL;
    view->n_terms = 1;
    view->rho = rho;
    view->profile.n_distances = 0;
    view->provenance.sources = records;
    for (size_t s = 0; s < view->provenance.n_sources; s++)
        records[s].held = 0;
    term_mark_weights(view->terms);
    return rows_take_copies(arena, view->terms->vectors, view->terms->count) || run_out_of_memory(run) ? view : NULL;
}
