#include "solver/form.h"

#include <string.h>

KernelForm form_pick(Arena *arena, const KernelForm *form, const size_t *variables, size_t count) {
    KernelForm picked = *form;
    picked.domain = arena_pick(arena, form->domain, variables, count, sizeof *form->domain);
    picked.factors = arena_pick(arena, form->factors, variables, count, form->rank * sizeof *form->factors);
    return picked;
}

static const double *factors_of(const KernelForm *form, size_t variable) {
    return form->factors + variable * form->rank;
}

/* out += weight L z. Zeros are skipped, as z is often one-hot. */
static void add_image(const KernelForm *form, size_t variable, double weight, double *out) {
    const double *z = factors_of(form, variable);
    for (size_t a = 0; !form->core && a < form->rank; a++)
        out[a] += weight * z[a];
    for (size_t a = 0; form->core && a < form->rank; a++)
        for (size_t b = 0; z[a] != 0 && b < form->rank; b++)
            out[b] += weight * z[a] * form->core[a * form->rank + b];
}

/* Neighbours share a domain. Returns the end of the run that starts at `first`. */
static size_t end_of_domain(const KernelForm *form, const size_t *variables, size_t first, size_t count) {
    size_t end = first;
    while (end < count && form->domain[variables[end]] == form->domain[variables[first]])
        end++;
    return end;
}

/* Each run of columns has one factor. */
static void couple_gram(const KernelForm *form, const size_t *variables, size_t count, void *const *out,
                        bool is_double) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t domain = form->domain[variables[first]];
        end = end_of_domain(form, variables, first, count);
        for (size_t r = 0; r < count; r++) {
            double coupling = form->coupling[form->domain[variables[r]] * form->n_domains + domain];
            for (size_t c = first; coupling != 1 && c < end; c++)
                real_set(out[r], c, coupling * real_get(out[r], c, is_double), is_double);
        }
    }
}

/* `images` is zeroed room for count x rank. */
static void add_low_rank_gram(const KernelForm *form, const size_t *variables, size_t count, double *images,
                              void *const *out, bool is_double) {
    for (size_t c = 0; c < count; c++)
        add_image(form, variables[c], 1, images + c * form->rank);
    for (size_t r = 0; r < count; r++) {
        const double *z = factors_of(form, variables[r]);
        for (size_t a = 0; a < form->rank; a++)
            for (size_t c = 0; z[a] != 0 && c < count; c++)
                real_set(out[r], c, real_get(out[r], c, is_double) + z[a] * images[c * form->rank + a], is_double);
    }
}

bool form_gram(Run *run, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
               const size_t *positions, size_t count, void *const *out) {
    if (!submatrix_gram(run, submatrix, positions, count, out) || form_is_plain(form))
        return run_ok(run);
    Arena arena = {0};
    size_t *variables = arena_buffer(&arena, count, sizeof *variables);
    double *images = arena_array(&arena, count * form->rank, sizeof *images);
    if (run_granted(run, &arena)) {
        for (size_t i = 0; i < count; i++)
            variables[i] = variable_at[positions[i]];
        if (form->n_domains)
            couple_gram(form, variables, count, out, submatrix->points->format.is_double);
        if (form->rank)
            add_low_rank_gram(form, variables, count, images, out, submatrix->points->format.is_double);
    }
    arena_free(&arena);
    return run_ok(run);
}

/* Each run of rows from one domain is combined plainly, and then coupled. */
static void combine_by_domain(Run *run, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
                              const size_t *positions, const double *weights, size_t count, double *plain,
                              double *sums) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t domain = form->domain[variable_at[positions[first]]];
        while (end < count && form->domain[variable_at[positions[end]]] == domain)
            end++;
        memset(plain, 0, submatrix->count * sizeof *plain);
        if (!submatrix_combine(run, submatrix, positions + first, weights + first, end - first, plain))
            return;
        const double *coupling = form->coupling + domain * form->n_domains;
        for (size_t j = 0; j < submatrix->count; j++)
            sums[j] += coupling[form->domain[variable_at[j]]] * plain[j];
    }
}

/* `image` is the weighted sum of L z. */
static void add_low_rank_sums(const KernelForm *form, const double *image, const size_t *variables, size_t count,
                              double *sums) {
    for (size_t j = 0; j < count; j++)
        for (size_t a = 0; a < form->rank; a++)
            sums[j] += factors_of(form, variables[j])[a] * image[a];
}

bool form_combine(Run *run, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
                  const size_t *positions, const double *weights, size_t count, double *sums) {
    if (form_is_plain(form))
        return submatrix_combine(run, submatrix, positions, weights, count, sums);
    Arena arena = {0};
    double *plain = arena_buffer(&arena, submatrix->count, sizeof *plain);
    double *image = arena_array(&arena, form->rank, sizeof *image);
    if (run_granted(run, &arena)) {
        if (form->n_domains)
            combine_by_domain(run, form, submatrix, variable_at, positions, weights, count, plain, sums);
        else
            submatrix_combine(run, submatrix, positions, weights, count, sums);
        for (size_t r = 0; form->rank && r < count; r++)
            add_image(form, variable_at[positions[r]], weights[r], image);
        add_low_rank_sums(form, image, variable_at, submatrix->count, sums);
    }
    arena_free(&arena);
    return run_ok(run);
}

bool form_sums(Run *run, const KernelForm *form, FormPoints vectors, const double *weights, FormPoints rows,
               double *sums) {
    Arena arena = {0};
    size_t count = rows.points.count;
    double *coupled = arena_copy(&arena, weights, vectors.points.count, sizeof *coupled);
    double *image = arena_array(&arena, form->rank, sizeof *image);
    for (size_t first = 0, end; first < count && run_granted(run, &arena) && run_ok(run); first = end) {
        end = form->n_domains ? end_of_domain(form, rows.variables, first, count) : count;
        for (size_t v = 0; form->n_domains && v < vectors.points.count; v++)
            coupled[v] = weights[v] * form->coupling[form->domain[rows.variables[first]] * form->n_domains +
                                                     form->domain[vectors.variables[v]]];
        kernel_sums(run, vectors.points, coupled, selection_part(rows.points, first, end - first), sums + first);
    }
    for (size_t v = 0; image && form->rank && v < vectors.points.count; v++)
        add_image(form, vectors.variables[v], weights[v], image);
    if (image)
        add_low_rank_sums(form, image, rows.variables, count, sums);
    arena_free(&arena);
    return run_ok(run);
}
