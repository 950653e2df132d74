#include "learn/design.h"

#include "base/dense.h"
#include "kernel/algebra.h"
#include "kernel/distances.h"
#include "learn/whitening.h"

#include <math.h>

static void put_features(const Basis *basis, const Row *coded, float *features) {
    for (size_t slot = 0; slot < basis->features.count; slot++)
        features[slot] = (float)-basis->centres[slot];
    for (size_t entry = 0; entry < coded->count; entry++) {
        int32_t slot = features_slot(&basis->features, row_index(coded, entry));
        if (slot >= 0)
            features[slot] = (float)(row_value(coded, entry) - basis->centres[slot]);
    }
}

bool design_fill(Run *run, Arena *scratch, const Basis *basis, const Row *rows, size_t count, float *values) {
    size_t stride = design_stride(basis);
    bool is_dense = basis->dense_width == basis->width;
    if (basis->table.scaling && !(rows = rows_without_zeros(scratch, rows, count)))
        return run_out_of_memory(run);
    const Row *coded = is_dense && !basis->table.scaling
                           ? scaling_apply(run, scratch, &basis->linear.scaling, true, rows, count)
                           : NULL;
    for (size_t r = 0; r < count; r++) {
        float *line = values + r * stride;
        memset(line + basis->constant, 0, (stride - basis->constant) * sizeof *line);
        line[basis->constant] = 1;
        if (basis->table.scaling)
            ramp_table_code(&basis->table, &rows[r], line + basis->first_linear);
        else if (coded)
            put_features(basis, &coded[r], line + basis->first_linear);
    }
    for (const RadialPart *part = basis->radial; run_ok(run) && part < basis->radial + basis->n_radial; part++)
        radial_values(run, scratch, part, rows, count, values + part->first, stride);
    return run_ok(run);
}

bool design_of_floats(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, const float *values,
                      Design *design) {
    *design =
        (Design){{count, basis->dense_width, arena_buffer(arena, count, sizeof(void *)), routines_for(run, false)}};
    for (size_t r = 0; design->dense.at && r < count; r++)
        design->dense.at[r] = (void *)(values + r * design_stride(basis));
    return run_granted(run, arena) &&
           (basis->dense_width == basis->width ||
            (design->coded = scaling_apply(run, arena, &basis->linear.scaling, true, rows, count)));
}

enum { ROWS_PER_TASK = 4 * TILE_ROWS_MULTIPLE };

typedef struct {
    Run *run;
    const Basis *basis;
    const Row *rows;
    size_t count;
    float *values;
} Filling;

static void fill_some(void *context, size_t number) {
    const Filling *filling = context;
    size_t first = number * ROWS_PER_TASK;
    Arena scratch = {0};
    design_fill(filling->run, &scratch, filling->basis, filling->rows + first,
                smaller_size(ROWS_PER_TASK, filling->count - first),
                filling->values + first * design_stride(filling->basis));
    arena_free(&scratch);
}

bool design_new(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Design *design) {
    Filling filling = {run, basis, rows, count, arena_buffer(arena, count + 1, design_stride(basis) * sizeof(float))};
    return run_granted(run, arena) && run_tasks(run, divide_up(count, ROWS_PER_TASK), fill_some, &filling) &&
           design_of_floats(run, arena, basis, rows, count, filling.values, design);
}

static Lines dense_part(const Basis *basis, const Lines *weights) {
    return (Lines){weights->count, basis->dense_width, weights->at, weights->routines};
}

bool design_values(Run *run, const Basis *basis, const Design *design, const Lines *weights, const Lines *values) {
    Lines dense = dense_part(basis, weights);
    if (!lines_multiply_transposed(run, &dense, design->dense, values))
        return false;
    for (size_t c = 0; basis->dense_width < basis->width && c < weights->count; c++) {
        const double *of_features = weights->at[c] + basis->first_linear;
        double at_centre = dense_dot(basis->centres, of_features, basis->features.count);
        for (size_t r = 0; r < values->width; r++)
            values->at[c][r] += features_dot_row(&basis->features, &design->coded[r], of_features) - at_centre;
    }
    return true;
}

bool design_add_sums(Run *run, const Basis *basis, const Design *design, const Lines *slopes, const Lines *sums) {
    for (size_t c = 0; basis->dense_width < basis->width && c < sums->count; c++) {
        double *of_features = sums->at[c] + basis->first_linear, total = dense_sum(slopes->at[c], slopes->width);
        for (size_t r = 0; r < slopes->width; r++)
            features_add_row(&basis->features, &design->coded[r], slopes->at[c][r], of_features);
        for (size_t slot = 0; slot < basis->features.count; slot++)
            of_features[slot] -= total * basis->centres[slot];
    }
    return lines_add_product(run, slopes, design->dense, sums);
}

static bool add_sparse_kernel(Run *run, Arena *arena, const Basis *basis, const Design *design, const Lines *kernel) {
    size_t count = kernel->count;
    const Row *rows = features_restrict(&basis->features, arena, design->coded, count);
    double *squares = arena_buffer(arena, count, count * sizeof *squares),
           *lengths = arena_buffer(arena, count, sizeof *lengths);
    if (!run_granted(run, arena) || !squared_distances(run, rows, count, rows, count, squares))
        return false;
    double of_centre = dense_dot(basis->centres, basis->centres, basis->features.count);
    for (size_t r = 0; r < count; r++)
        lengths[r] =
            row_dot(&rows[r], &rows[r]) - 2 * features_dot_row(&basis->features, &rows[r], basis->centres) + of_centre;
    for (size_t r = 0; r < count; r++)
        for (size_t c = 0; c < count; c++)
            kernel->at[r][c] += basis->linear.variance * (lengths[r] + lengths[c] - squares[r * count + c]) / 2;
    return true;
}

bool design_kernel(Run *run, Arena *arena, const Basis *basis, const Design *design, Lines *kernel) {
    Arena scratch = {0};
    Panels white, wide;
    bool ok = lines_buffer(run, arena, design->dense.count, design->dense.count, kernel) &&
              whiten_values(run, &scratch, basis, &design->dense, &white) &&
              panels_widened(run, &scratch, &white, &wide);
    if (ok)
        panels_scale_lines(&wide, basis->constant, 1, 0);
    Reals square = reals_of(kernel);
    ok = ok && panels_square(run, &wide, false, &square) &&
         (basis->dense_width == basis->width || add_sparse_kernel(run, &scratch, basis, design, kernel));
    arena_free(&scratch);
    return ok;
}

static bool add_radial_kernel(Run *run, Arena *arena, const Term *term, const Row *rows, const Lines *kernel) {
    RadialPart among = {*term};
    among.term.vectors = (Row *)rows;
    among.term.count = kernel->count;
    if (!radial_pack(run, arena, &among))
        return false;
    for (size_t r = 0; r < kernel->count; r++)
        among.kernel.routines->accumulate((const void *const *)among.kernel.at + r, &term->variance, 1, 0,
                                          kernel->width, kernel->at[r]);
    return true;
}

bool design_exact_kernel(Run *run, Arena *arena, const Basis *basis, const Row *rows, size_t count, Lines *kernel) {
    Arena scratch = {0};
    Basis linear = *basis;
    Design design;
    linear.n_radial = 0;
    bool ok = basis_open(run, &scratch, &linear) && design_new(run, &scratch, &linear, rows, count, &design) &&
              design_kernel(run, arena, &linear, &design, kernel);
    for (size_t p = 0; ok && p < basis->n_radial; p++)
        ok = add_radial_kernel(run, &scratch, &basis->radial[p].term, rows, kernel);
    arena_free(&scratch);
    return ok;
}

bool design_add_weights(Run *run, const Basis *basis, const Design *design, const Lines *coefficients,
                        const Lines *weights) {
    Arena arena = {0};
    Lines sums;
    Design wide = *design; /* since whitening magnifies rounding */
    bool ok = lines_new(run, &arena, weights->count, weights->width, &sums) &&
              reals_convert(run, &arena, &design->dense, sums.count >= LEAST_TILED, &wide.dense) &&
              design_add_sums(run, basis, &wide, coefficients, &sums);
    if (ok) {
        whiten_sums(basis, &sums);
        unwhiten_weights(basis, &sums);
        for (size_t c = 0; c < sums.count; c++)
            sums.at[c][basis->constant] = 0;
        lines_mix(weights, 1, 1, &sums);
    }
    arena_free(&arena);
    return ok;
}
