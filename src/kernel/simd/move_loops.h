/* The loops that move reals between layouts, and the sparse product. */
#ifndef ACCGEN_KERNEL_MOVE_LOOPS_H
#define ACCGEN_KERNEL_MOVE_LOOPS_H

#include "kernel/simd/vector.h"

INLINE void copy_real(void *to, size_t to_index, const void *from, size_t from_index, bool is_double) {
    memcpy((char *)to + to_index * real_size(is_double), (const char *)from + from_index * real_size(is_double),
           real_size(is_double));
}

INLINE void gather_reals(const void *reals, const uint32_t *places, size_t count, void *out, bool is_double) {
#pragma GCC unroll 8
    for (size_t j = 0; j < count; j++)
        copy_real(out, j, reals, places[j], is_double);
}

enum { FLOAT_LANES = VECTOR_BYTES / sizeof(float) };

/* A square of floats. Each round of interleaving moves one bit of a float's row number into its column's. */
INLINE void transpose(Vector square[FLOAT_LANES]) {
#pragma GCC unroll 4
    for (size_t bit = 1; bit < FLOAT_LANES; bit *= 2) {
        Vector next[FLOAT_LANES];
#pragma GCC unroll 8
        for (size_t r = 0; r < FLOAT_LANES / 2; r++)
            interleave(square[r], square[r + FLOAT_LANES / 2], next + 2 * r);
#pragma GCC unroll 16
        for (size_t r = 0; r < FLOAT_LANES; r++)
            square[r] = next[r];
    }
}

INLINE void load_transposed(const void *const *rows, size_t column, Vector square[FLOAT_LANES]) {
#pragma GCC unroll 16
    for (size_t r = 0; r < FLOAT_LANES; r++)
        square[r] = load(rows[r], column, false);
    transpose(square);
}

INLINE void pack_points(const void *const *points, size_t count, size_t depth, void *panel, bool is_double) {
    size_t width = TILE_VECTORS * lanes(is_double), in_squares = is_double ? 0 : count - count % FLOAT_LANES;
    if (count < width)
        memset(panel, 0, width * depth * real_size(is_double));
    for (size_t lane = 0; lane < in_squares; lane += FLOAT_LANES) {
        for (size_t k = 0; k < depth; k += FLOAT_LANES) {
            Vector square[FLOAT_LANES];
            load_transposed(points + lane, k, square);
#pragma GCC unroll 16
            for (size_t f = 0; f < FLOAT_LANES; f++)
                if (k + f < depth)
                    store(panel, (k + f) * width + lane, square[f], false);
        }
    }
    for (size_t first = 0; first < depth; first += MAX_LANES) /* so that what is written stays in the cache */
        for (size_t lane = in_squares; lane < count; lane++)
            for (size_t k = first; k < first + MAX_LANES && k < depth; k++)
                copy_real(panel, k * width + lane, points[lane], k, is_double);
}

INLINE void mirror_square(void *const *rows, size_t row, size_t column, bool is_double) {
    Vector square[FLOAT_LANES];
    if (!is_double)
        load_transposed((const void *const *)rows + column, row, square);
#pragma GCC unroll 16
    for (size_t r = 0; r < FLOAT_LANES; r++) {
        if (!is_double)
            store(rows[row + r], column, square[r], false);
        for (size_t c = 0; is_double && c < FLOAT_LANES; c++)
            copy_real(rows[row + r], column + c, rows[column + c], row + r, true);
    }
}

INLINE void mirror_rows(void *const *rows, size_t first, size_t end, size_t count, bool is_double) {
    size_t in_squares = count - count % FLOAT_LANES;
    for (size_t column = first + FLOAT_LANES; column < in_squares; column += FLOAT_LANES)
        for (size_t row = first; row < end && row < column; row += FLOAT_LANES)
            mirror_square(rows, row, column, is_double);
    for (size_t row = first; row < end; row++) {
        size_t column = row + 1;
        for (; column < in_squares && column % FLOAT_LANES; column++)
            copy_real(rows[row], column, rows[column], row, is_double);
        for (column = column > in_squares ? column : in_squares; column < count; column++)
            copy_real(rows[row], column, rows[column], row, is_double);
        for (column = count; column % (is_double ? MAX_LANES / 2 : MAX_LANES); column++)
            real_set(rows[row], column, 0, is_double);
    }
}

INLINE void multiply_vectors(const CommonEntries *row, const void *tile, size_t first, size_t vectors, void *out,
                             bool is_double) {
    Vector sums[8] = {0};
    for (size_t entry = 0; entry < row->count; entry++) {
        Vector value = splat_from(row->values, entry, is_double);
        size_t start = (size_t)row->places[entry] * SPARSE_TILE + first;
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++)
            sums[v] = fused(value, load(tile, start + v * lanes(is_double), is_double), sums[v], is_double);
    }
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++)
        store(out, first + v * lanes(is_double), sums[v], is_double);
}

INLINE void multiply_common(const CommonEntries *row, const void *tile, size_t n_columns, void *out, bool is_double) {
    size_t vectors = SPARSE_TILE / lanes(is_double) < 8 ? SPARSE_TILE / lanes(is_double) : 8, first = 0;
    for (; first + vectors * lanes(is_double) <= n_columns; first += vectors * lanes(is_double))
        multiply_vectors(row, tile, first, vectors, out, is_double);
    for (; first < n_columns; first += lanes(is_double))
        multiply_vectors(row, tile, first, 1, out, is_double);
}

INLINE void scatter_products(const SparseColumns *sparse, const int32_t *slots, const void *values, size_t count,
                             size_t n_columns, void *out, bool is_double) {
    const SparseColumns columns = *sparse;
    for (size_t entry = 0; entry < count; entry++) /* these misses overlap, unlike those between the loops below */
        __builtin_prefetch(&columns.starts[slots[entry]]);
    for (size_t entry = 0; entry < count; entry++) {
        __builtin_prefetch(&columns.owners[columns.starts[slots[entry]]]);
        __builtin_prefetch((const char *)columns.values + columns.starts[slots[entry]] * real_size(is_double));
    }
    for (size_t entry = 0; entry < count; entry++) {
        size_t first = columns.starts[slots[entry]], end = columns.starts[slots[entry] + 1];
        if (is_double) {
            double value = ((const double *)values)[entry];
            for (size_t place = first; place < end && columns.owners[place] < n_columns; place++)
                ((double *)out)[columns.owners[place]] += value * ((const double *)columns.values)[place];
        } else {
            float value = ((const float *)values)[entry];
            for (size_t place = first; place < end && columns.owners[place] < n_columns; place++)
                ((float *)out)[columns.owners[place]] += value * ((const float *)columns.values)[place];
        }
    }
}

#endif
