/* The loops on matrices that are kept as panels. They share the block kernel's tile. */
#ifndef ACCGEN_KERNEL_PANEL_LOOPS_H
#define ACCGEN_KERNEL_PANEL_LOOPS_H

#include "kernel/simd/block_loops.h"
#include "kernel/simd/line_loops.h"

#include <math.h>

enum { MOST_PANEL_REALS = TILE_VECTORS * (VECTOR_BYTES / sizeof(float)) };

INLINE size_t panel_reals(bool is_double) {
    return TILE_VECTORS * lanes(is_double);
}

INLINE void *entry_of(const Panels *panels, size_t line, size_t column, bool is_double) {
    size_t width = panel_reals(is_double), lane = column % width;
    return (char *)panels->values + ((column - lane) * panels->count + line * width + lane) * real_size(is_double);
}

INLINE void compute_block_across(const Block *block, bool is_double) {
    for (size_t row = 0; row < block->n_rows; row += TILE_ROWS)
        compute_strip(block, panel_reals(is_double), row, TILE_ROWS, 0, block->n_columns, is_double);
}

INLINE void put_panel_line(const Panels *panels, size_t line, size_t column, const double *values, bool is_double) {
    size_t width = panel_reals(is_double);
    for (column -= column % width; column + width <= panels->width; column += width)
        narrow_to_reals(entry_of(panels, line, column, is_double), 1, values + column, width, is_double);
    if (column < panels->width) {
        double last[MOST_PANEL_REALS] = {0};
        memcpy(last, values + column, (panels->width - column) * sizeof *last);
        narrow_to_reals(entry_of(panels, line, column, is_double), 1, last, width, is_double);
    }
}

/* Divides a line of U's own square by the root of its pivot, and clears it to the left of that. But for rounding, the
 * pivot is no less than the diagonal. */
static inline void finish_own_line(void *line, size_t place, double diagonal, bool is_double) {
    double left = real_get(line, place, is_double), root = sqrt((left < 0 ? 0 : left) + diagonal);
    mix_reals(line, 0, 1 / root, line, panel_reals(is_double), is_double);
    memset(line, 0, place * real_size(is_double));
    real_set(line, place, root, is_double);
}

/* The earlier lines are taken off by one tile, and then the tile's own, one after another. The sums start at -B and
 * shrink, and their rounding with them. */
INLINE void eliminate_tile(const Elimination *work, size_t first, bool is_double) {
    size_t width = panel_reals(is_double), size = real_size(is_double), depth = first - work->skipped;
    size_t n_lines = work->end - first;
    char *panel = (char *)work->panel + work->skipped * width * size;
    const void *columns[TILE_ROWS];
    Vector sums[TILE_ROWS][TILE_VECTORS];
#pragma GCC unroll 8
    for (size_t r = 0; r < TILE_ROWS; r++) {
        size_t own = r < n_lines ? r : 0; /* a short tile takes its first line again */
        columns[r] = entry_of(work->upper, work->skipped, first + own, is_double);
#pragma GCC unroll 4
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = subtract(splat(0, is_double),
                                  load(panel, (depth + own) * width + v * lanes(is_double), is_double), is_double);
    }
    add_to_tile(columns, width, TILE_ROWS, panel, depth, TILE_VECTORS, sums, is_double);
#pragma GCC unroll 8
    for (size_t r = 0; r < TILE_ROWS; r++) {
        if (r >= n_lines)
            return;
        size_t start = (depth + r) * width;
        Vector factor = splat(work->diagonal ? -1 : -1 / real_get(columns[r], start, is_double), is_double);
#pragma GCC unroll 4
        for (size_t v = 0, at = start; v < TILE_VECTORS; v++, at += lanes(is_double))
            store(panel, at, multiply(sums[r][v], factor, is_double), is_double);
        if (work->diagonal)
            finish_own_line(panel + start * size, (first + r) % width, work->diagonal[first + r], is_double);
#pragma GCC unroll 8
        for (size_t later = r + 1; later < TILE_ROWS; later++)
#pragma GCC unroll 4
            for (size_t v = 0; v < TILE_VECTORS; v++)
                sums[later][v] = fused(splat_from(columns[later], start, is_double),
                                       load(panel, start + v * lanes(is_double), is_double), sums[later][v], is_double);
    }
}

INLINE void eliminate_lines(const Elimination *work, bool is_double) {
    for (size_t first = work->first; first < work->end; first += TILE_ROWS)
        eliminate_tile(work, first, is_double);
}

/* That a panel's line makes. */
INLINE size_t vectors_of_doubles(bool is_double) {
    return is_double ? TILE_VECTORS : 2 * TILE_VECTORS;
}

INLINE void add_panel_line(const void *line, double weight, Vector *sums, bool is_double) {
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors_of_doubles(is_double); v++)
        sums[v] = fused(splat(weight, true), load_doubles(line, v * lanes(true), is_double), sums[v], true);
}

INLINE Vector add_line_products(const void *line, const double *vector, Vector sum, bool is_double) {
#pragma GCC unroll 8
    for (size_t at = 0; at < panel_reals(is_double); at += lanes(true))
        sum = fused(load_doubles(line, at, is_double), load(vector, at, true), sum, true);
    return sum;
}

INLINE void substitute_forward(const Panels *upper, size_t column, double *vector, bool is_double) {
    size_t width = panel_reals(is_double), line_bytes = width * real_size(is_double);
    const char *line = entry_of(upper, 0, column, is_double);
    Vector sums[2 * TILE_VECTORS] = {0};
    for (size_t k = 0; k < column; k++, line += line_bytes)
        add_panel_line(line, vector[k], sums, is_double);
    for (size_t lane = 0; lane < width && column + lane < upper->width; lane++, line += line_bytes) {
        double earlier[MOST_PANEL_REALS];
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors_of_doubles(is_double); v++)
            store(earlier, v * lanes(true), sums[v], true);
        vector[column + lane] = (vector[column + lane] - earlier[lane]) * (1 / real_get(line, lane, is_double));
        add_panel_line(line, vector[column + lane], sums, is_double);
    }
}

INLINE void substitute_backward(const Panels *upper, size_t column, double *vector, bool is_double) {
    size_t width = panel_reals(is_double), count = upper->width - column < width ? upper->width - column : width;
    Vector sums[MOST_PANEL_REALS] = {0};
    for (size_t later = column + width; later < upper->width; later += width) {
        double last[MOST_PANEL_REALS];
        const double *solved = vector + later;
        if (upper->width - later < width)
            solved = memcpy(memset(last, 0, sizeof last), solved, (upper->width - later) * sizeof *last);
        for (size_t r = 0; r < count; r++)
            sums[r] = add_line_products(entry_of(upper, column + r, later, is_double), solved, sums[r], is_double);
    }
    for (size_t r = 0; r < count; r++)
        vector[column + r] -= sum_of_lanes(sums[r], true);
    const void *square = entry_of(upper, column, column, is_double);
    for (size_t c = count; c-- > 0;) {
        double solved = vector[column + c] *= 1 / real_get(square, c * width + c, is_double);
        for (size_t r = c; r-- > 0;)
            vector[column + r] -= solved * real_get(square, r * width + c, is_double);
    }
}

#endif
