/* The block kernel on rows that list their few nonzeros, as those with categories do. They share no zeros, so a tile is
 * one row by several panels. */
#ifndef ACCGEN_KERNEL_LISTED_LOOPS_H
#define ACCGEN_KERNEL_LISTED_LOOPS_H

#include "kernel/simd/block_loops.h"

/* Enough to keep the products from waiting for each other. */
enum { LISTED_VECTORS = 12 };

INLINE void multiply_listed(const Block *block, size_t r, size_t column, size_t vectors, bool is_double) {
    size_t width = TILE_VECTORS * lanes(is_double), size = real_size(is_double), panel = block->depth * width;
    const char *panels = (const char *)block->panels + (column / width * panel + column % width) * size;
    const Nonzeros nonzeros = block->nonzeros[r];
    const void *row = block->rows[r];
    char *out = (char *)block->out[r] + (block->out_offset + column) * size;
    Vector sums[LISTED_VECTORS] = {0};
    for (size_t entry = 0; entry < nonzeros.count; entry++) {
        Vector value = splat_from(row, nonzeros.slots[entry], is_double);
        const char *feature = panels + nonzeros.slots[entry] * width * size;
#pragma GCC unroll 12
        for (size_t v = 0; v < vectors; v++)
            sums[v] =
                fused(value, load(feature, v / TILE_VECTORS * panel + v % TILE_VECTORS * lanes(is_double), is_double),
                      sums[v], is_double);
    }
#pragma GCC unroll 12
    for (size_t v = 0; v < vectors; v++)
        store(out, v * lanes(is_double), sums[v], is_double);
    finish_values(&block->finish, block->row_h[r], (const char *)block->column_h + column * size, out,
                  vectors * lanes(is_double), is_double);
}

/* Takes so many vectors at a time while they last, and returns the next column. */
INLINE size_t multiply_listed_columns(const Block *block, size_t column, size_t vectors, bool is_double) {
    for (; column + (vectors - 1) * lanes(is_double) < block->n_columns; column += vectors * lanes(is_double))
        for (size_t r = 0; r < block->n_rows; r++)
            multiply_listed(block, r, column, vectors, is_double);
    return column;
}

INLINE void compute_listed_block(const Block *block, bool is_double) {
    size_t column = multiply_listed_columns(block, 0, LISTED_VECTORS, is_double);
    multiply_listed_columns(block, multiply_listed_columns(block, column, TILE_VECTORS, is_double), 1, is_double);
}

#endif
