/* The block kernel: a register-tiled product, finished while it is still in the first-level cache. */
#ifndef ACCGEN_KERNEL_BLOCK_LOOPS_H
#define ACCGEN_KERNEL_BLOCK_LOOPS_H

#include "kernel/simd/vector.h"

/* One series is a chain of dependent steps, too long for the processor to overlap with the next by itself. */
enum { SERIES_AT_ONCE = 6 };

/* Turns each t <= 0 into 2^t, as 2^n 2^f with n = round(t). The Taylor series of 2^f on [-1/2, 1/2] is cut where the
 * next term is under half a unit in the last place. t is clamped above the subnormals, which are slow. */
INLINE void powers_of_two(Vector *t, size_t count, bool is_double) {
    static const double SERIES[] = {/* ln(2)^k / k! */
                                    1.0,
                                    0.6931471805599453,
                                    0.24022650695910072,
                                    0.05550410866482158,
                                    0.009618129107628477,
                                    0.0013333558146428443,
                                    0.0001540353039338161,
                                    1.5252733804059841e-05,
                                    1.321548679014431e-06,
                                    1.01780860092397e-07,
                                    7.054911620801123e-09,
                                    4.4455382718708116e-10,
                                    2.5678435993488206e-11,
                                    1.3691488853904128e-12};
    Vector rounder = splat(is_double ? 0x1.8p52 : 0x1.8p23, is_double);
    Vector rounded[SERIES_AT_ONCE], f[SERIES_AT_ONCE];
    int degree = is_double ? 13 : 7;
#pragma GCC unroll 8
    for (size_t v = 0; v < count; v++) {
        Vector clamped = larger(t[v], splat(is_double ? -900 : -100, is_double), is_double);
        rounded[v] = add(clamped, rounder, is_double);
        f[v] = subtract(clamped, subtract(rounded[v], rounder, is_double), is_double);
        t[v] = splat(SERIES[degree], is_double);
    }
#pragma GCC unroll 16
    for (int k = degree - 1; k >= 0; k--)
#pragma GCC unroll 8
        for (size_t v = 0; v < count; v++)
            t[v] = fused(t[v], f[v], splat(SERIES[k], is_double), is_double);
#pragma GCC unroll 8
    for (size_t v = 0; v < count; v++)
        t[v] = add_to_exponent(t[v], rounded[v], is_double);
}

INLINE Vector integer_power(Vector base, int degree, bool is_double) {
    Vector result = splat(1, is_double);
    for (; degree > 0; degree /= 2) {
        if (degree % 2)
            result = multiply(result, base, is_double);
        base = multiply(base, base, is_double);
    }
    return result;
}

/* tanh |u| = (1 - e) / (1 + e) with e = exp(-2 |u|). */
INLINE Vector hyperbolic_tangent(Vector u, bool is_double) {
    Vector zero = splat(0, is_double), one = splat(1, is_double);
    Vector size = larger(u, subtract(zero, u, is_double), is_double);
    Vector e = multiply(size, splat(-2.8853900817779268, is_double), is_double);
    powers_of_two(&e, 1, is_double);
    Vector positive = divide(subtract(one, e, is_double), add(one, e, is_double), is_double);
    return if_at_least(u, zero, positive, subtract(zero, positive, is_double), is_double);
}

/* The two h are added first, so that K(x, z) and K(z, x) have the same bits. */
INLINE Vector closeness(Vector dot, Vector row_h, Vector column_h, bool is_double) {
    return smaller(add(dot, add(row_h, column_h, is_double), is_double), splat(0, is_double), is_double);
}

INLINE void finish_gaussians(Vector row_h, const void *column_h, void *values, size_t first, size_t vectors,
                             bool is_double) {
    Vector t[SERIES_AT_ONCE];
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++)
        t[v] = closeness(load(values, first + v * lanes(is_double), is_double), row_h,
                         load(column_h, first + v * lanes(is_double), is_double), is_double);
    powers_of_two(t, vectors, is_double);
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++)
        store(values, first + v * lanes(is_double), t[v], is_double);
}

INLINE void finish_values(const Finish *finish, double row_h, const void *column_h, void *values, size_t count,
                          bool is_double) {
    Vector h = splat(row_h, is_double), offset = splat(finish->offset, is_double);
    switch (finish->kind) {
    case FINISH_DOT:
        break;
    case FINISH_POWER:
        for (size_t j = 0; j < count; j += lanes(is_double))
            store(values, j,
                  integer_power(add(load(values, j, is_double), offset, is_double), finish->degree, is_double),
                  is_double);
        break;
    case FINISH_GAUSSIAN: {
        size_t j = 0;
        for (; j + SERIES_AT_ONCE * lanes(is_double) <= count; j += SERIES_AT_ONCE * lanes(is_double))
            finish_gaussians(h, column_h, values, j, SERIES_AT_ONCE, is_double);
        for (; j < count; j += lanes(is_double))
            finish_gaussians(h, column_h, values, j, 1, is_double);
        break;
    }
    case FINISH_TANH:
        for (size_t j = 0; j < count; j += lanes(is_double))
            store(values, j, hyperbolic_tangent(add(load(values, j, is_double), offset, is_double), is_double),
                  is_double);
        break;
    case FINISH_CLOSENESS:
        for (size_t j = 0; j < count; j += lanes(is_double))
            store(values, j, closeness(load(values, j, is_double), h, load(column_h, j, is_double), is_double),
                  is_double);
        break;
    }
}

/* What the including file defines, with the type Sum and the number WORDS_PER_STEP that add_products takes, for points
 * of reals or of bytes. `columns` is a place in a panel's first row. */
INLINE size_t products_in(size_t depth);
INLINE Vector broadcast(const void *row, size_t k, bool is_double);
INLINE Sum add_products(const Vector *row, const Vector *column, Sum sum, bool is_double);
INLINE Vector sum_to_dot(Sum sum, const void *row, const void *columns, size_t depth, bool is_double);

/* Adds the products of `height` rows by `vectors` vectors of one panel, held in registers. A row's entries are `step`
 * apart. */
INLINE void add_to_tile(const void *const *rows, size_t step, size_t height, const void *panel, size_t depth,
                        size_t vectors, Sum sums[TILE_ROWS][TILE_VECTORS], bool is_double) {
    for (size_t k = 0; k < products_in(depth); k += WORDS_PER_STEP) {
        Vector columns[TILE_VECTORS][WORDS_PER_STEP];
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            for (size_t word = 0; word < WORDS_PER_STEP; word++)
                columns[v][word] = load(panel, ((k + word) * TILE_VECTORS + v) * lanes(is_double), is_double);
#pragma GCC unroll 8
        for (size_t r = 0; r < height; r++) {
            Vector value[WORDS_PER_STEP];
            for (size_t word = 0; word < WORDS_PER_STEP; word++)
                value[word] = broadcast(rows[r], (k + word) * step, is_double);
#pragma GCC unroll 4
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = add_products(value, columns[v], sums[r][v], is_double);
        }
    }
}

INLINE void multiply_tile(const void *const *rows, size_t step, size_t height, const void *panel, size_t depth,
                          size_t vectors, void *const *out, size_t column, bool is_double) {
    Sum sums[TILE_ROWS][TILE_VECTORS];
#pragma GCC unroll 8
    for (size_t r = 0; r < height; r++)
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = (Sum){0};
    add_to_tile(rows, step, height, panel, depth, vectors, sums, is_double);
#pragma GCC unroll 8
    for (size_t r = 0; r < height; r++)
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            store(out[r], column + v * lanes(is_double),
                  sum_to_dot(sums[r][v], rows[r], (const char *)panel + v * VECTOR_BYTES, depth, is_double), is_double);
}

/* One tile's rows against columns `first` to `end` - 1. */
INLINE void compute_strip(const Block *block, size_t step, size_t first_row, size_t height, size_t first, size_t end,
                          bool is_double) {
    size_t width = TILE_VECTORS * lanes(is_double), size = real_size(is_double);
    size_t n_rows = block->n_rows - first_row < height ? block->n_rows - first_row : height;
    const void *rows[TILE_ROWS];
    void *out[TILE_ROWS];
    for (size_t r = 0; r < height; r++) {
        size_t row = first_row + (r < n_rows ? r : 0); /* a short tile computes its first row again */
        rows[r] = block->rows[row];
        out[r] = (char *)block->out[row] + block->out_offset * size;
    }
    for (size_t column = first; column < end; column += width) {
        const char *panel = (const char *)block->panels + column * block->depth * size;
        if (end - column > width - lanes(is_double))
            multiply_tile(rows, step, height, panel, block->depth, TILE_VECTORS, out, column, is_double);
        else
            for (size_t lane = 0; column + lane < end; lane += lanes(is_double))
                multiply_tile(rows, step, height, panel + lane * size, block->depth, 1, out, column + lane, is_double);
    }
    for (size_t r = 0; r < n_rows; r++)
        finish_values(&block->finish, block->row_h[first_row + r], (const char *)block->column_h + first * size,
                      (char *)out[r] + first * size, end - first, is_double);
}

INLINE void compute_block(const Block *block, bool is_double) {
    if (block->n_rows == 1) {
        compute_strip(block, 1, 0, 1, 0, block->n_columns, is_double);
        return;
    }
    /* As many panels as stay in the first-level cache beside the tile's output, and at least one. */
    size_t panels = 24576 / ((block->depth + TILE_ROWS) * TILE_VECTORS * VECTOR_BYTES);
    size_t span = (panels ? panels : 1) * TILE_VECTORS * lanes(is_double);
    for (size_t first = 0; first < block->n_columns; first += span) {
        size_t end = block->n_columns - first < span ? block->n_columns : first + span;
        for (size_t row = 0; row < block->n_rows; row += TILE_ROWS)
            compute_strip(block, 1, row, TILE_ROWS, first, end, is_double);
    }
}

#endif
