#include "learn/whitening.h"

#include "kernel/algebra.h"

#include <math.h>

static void scale_entries(const Lines *lines, size_t first, size_t count, double factor) {
    for (size_t c = 0; c < lines->count; c++)
        for (size_t i = first; i < first + count; i++)
            lines->at[c][i] *= factor;
}

static void scale_by_variances(const Basis *basis, double power, const Lines *lines) {
    for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++)
        scale_entries(lines, part->first, part->term.count, pow(part->term.variance, power));
    scale_entries(lines, basis->first_linear, basis->features.count, pow(basis->linear.variance, power));
}

/* U w = U'^-1 K w. */
static bool multiply_by_factor(Run *run, Arena *arena, const RadialPart *part, const Lines *weights) {
    size_t bytes = part->term.count * sizeof(double);
    Lines own, product;
    if (!lines_new(run, arena, weights->count, part->term.count, &own))
        return false;
    for (size_t c = 0; c < weights->count; c++)
        memcpy(own.at[c], weights->at[c] + part->first, bytes);
    if (!lines_copy(run, arena, &own, &product))
        return false;
    lines_mix(&product, RADIAL_JITTER, 0, NULL);
    if (!lines_add_product(run, &own, part->kernel, &product))
        return false;
    for (size_t c = 0; c < weights->count; c++)
        memcpy(weights->at[c] + part->first, product.at[c], bytes);
    cholesky_forward(&part->cholesky, part->first, weights);
    return true;
}

bool whiten_weights(Run *run, const Basis *basis, const Lines *weights) {
    Arena arena = {0};
    for (size_t p = 0; p < basis->n_radial && run_ok(run); p++)
        multiply_by_factor(run, &arena, &basis->radial[p], weights);
    arena_free(&arena);
    scale_by_variances(basis, -0.5, weights);
    return run_ok(run);
}

void unwhiten_weights(const Basis *basis, const Lines *weights) {
    for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++)
        cholesky_backward(&part->cholesky, part->first, weights);
    scale_by_variances(basis, 0.5, weights);
}

void whiten_sums(const Basis *basis, const Lines *sums) {
    for (const RadialPart *part = basis->radial; part < basis->radial + basis->n_radial; part++)
        cholesky_forward(&part->cholesky, part->first, sums);
    scale_by_variances(basis, 0.5, sums);
}

bool whiten_values(Run *run, Arena *arena, const Basis *basis, const Reals *values, Panels *white) {
    bool ok = panels_of_columns(run, arena, values, white);
    for (const RadialPart *part = basis->radial; ok && part < basis->radial + basis->n_radial; part++) {
        ok = cholesky_whiten(run, &part->cholesky, part->first, white);
        panels_scale_lines(white, part->first, part->term.count, sqrt(part->term.variance));
    }
    if (ok)
        panels_scale_lines(white, basis->first_linear, basis->dense_width - basis->first_linear,
                           sqrt(basis->linear.variance));
    return ok;
}
