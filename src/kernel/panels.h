/* Matrices in the layout that the block kernel reads, and products with them. */
#ifndef ACCGEN_KERNEL_PANELS_H
#define ACCGEN_KERNEL_PANELS_H

#include "kernel/lines.h"

/* The lines or columns of one task: a multiple of every path's panel, and of its tile's height. */
enum { PANEL_STRIP = 2 * TILE_ROWS_MULTIPLE };

/* Not zeroed. */
bool panels_buffer(Run *run, Arena *arena, size_t count, size_t width, bool is_double, Panels *panels);

/* The same matrix and its transpose, in the same reals. */
bool panels_of_lines(Run *run, Arena *arena, const Reals *lines, Panels *panels);
bool panels_of_columns(Run *run, Arena *arena, const Reals *columns, Panels *panels);

/* The same from panels. */
bool panels_transposed(Run *run, Arena *arena, const Panels *panels, Panels *transposed);

/* In doubles, from floats. */
bool panels_widened(Run *run, Arena *arena, const Panels *panels, Panels *wide);

static inline void *panels_entry(const Panels *panels, size_t line, size_t column) {
    size_t width = panels->routines->panel_width, lane = column % width;
    return (char *)panels->values +
           ((column - lane) * panels->count + line * width + lane) * panels->routines->real_size;
}

static inline double panels_get(const Panels *panels, size_t line, size_t column) {
    return real_get(panels_entry(panels, line, column), 0, routines_are_double(panels->routines));
}

void panels_scale_lines(const Panels *panels, size_t first, size_t count, double factor);

/* out = A B on this thread, all in the same reals. If A's lines are short, B's later lines are left out. */
void panels_multiply_strip(const Reals *a, const Panels *b, const Reals *out);

/* Sets `out` to A B, or adds that. The product is in B's reals. */
bool panels_multiply(Run *run, const Lines *a, const Panels *b, bool adds, const Lines *out);

/* The whole of A' A, in the same reals. A triangle's lines are not read to the right of their own strip. */
bool panels_square(Run *run, const Panels *a, bool is_triangle, const Reals *out);

/* Adds the upper triangle of A' B to a matrix in doubles. Entries to the left of it may change too. */
bool panels_add_upper(Run *run, const Panels *a, const Panels *b, const Lines *sums);

#endif
