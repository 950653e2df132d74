/* Compiles the loops for floats and for doubles. An instruction set's file includes this after its primitives. */
#ifndef ACCGEN_KERNEL_ROUTINES_H
#define ACCGEN_KERNEL_ROUTINES_H

typedef Vector Sum;
enum { WORDS_PER_STEP = 1 };

#include "kernel/simd/block_loops.h"
#include "kernel/simd/line_loops.h"
#include "kernel/simd/listed_loops.h"
#include "kernel/simd/move_loops.h"
#include "kernel/simd/panel_loops.h"
#include "kernel/simd/scan_loops.h"
#include "kernel/simd/smo_loops.h"

INLINE size_t products_in(size_t depth) {
    return depth;
}

INLINE Vector broadcast(const void *row, size_t k, bool is_double) {
    return splat_from(row, k, is_double);
}

INLINE Sum add_products(const Vector *row, const Vector *column, Sum sum, bool is_double) {
    return fused(*row, *column, sum, is_double);
}

INLINE Vector sum_to_dot(Sum sum, const void *row, const void *columns, size_t depth, bool is_double) {
    (void)row, (void)columns, (void)depth, (void)is_double;
    return sum;
}

#define DEFINE_ROUTINES(name, is_double)                                                                               \
    static void block_##name(const Block *block) {                                                                     \
        if (block->nonzeros)                                                                                           \
            compute_listed_block(block, is_double);                                                                    \
        else                                                                                                           \
            compute_block(block, is_double);                                                                           \
    }                                                                                                                  \
    static void block_across_##name(const Block *block) {                                                              \
        compute_block_across(block, is_double);                                                                        \
    }                                                                                                                  \
    static void eliminate_##name(const Elimination *elimination) {                                                     \
        eliminate_lines(elimination, is_double);                                                                       \
    }                                                                                                                  \
    static void forward_##name(const Panels *upper, size_t column, double *vector) {                                   \
        substitute_forward(upper, column, vector, is_double);                                                          \
    }                                                                                                                  \
    static void backward_##name(const Panels *upper, size_t column, double *vector) {                                  \
        substitute_backward(upper, column, vector, is_double);                                                         \
    }                                                                                                                  \
    static void put_line_##name(const Panels *panels, size_t line, size_t column, const double *values) {              \
        put_panel_line(panels, line, column, values, is_double);                                                       \
    }                                                                                                                  \
    static void finish_##name(const Finish *finish, double row_h, const void *column_h, void *values, size_t count) {  \
        finish_values(finish, row_h, column_h, values, count, is_double);                                              \
    }                                                                                                                  \
    static void accumulate_##name(const void *const *rows, const double *weights, size_t n_rows, size_t offset,        \
                                  size_t count, double *sums) {                                                        \
        accumulate_rows(rows, weights, n_rows, offset, count, sums, is_double);                                        \
    }                                                                                                                  \
    static double dot_##name(const void *reals, const double *weights, size_t count) {                                 \
        return weighted_sum(reals, weights, count, is_double);                                                         \
    }                                                                                                                  \
    static void mix_##name(void *to, double keep, double factor, const void *from, size_t count) {                     \
        mix_reals(to, keep, factor, from, count, is_double);                                                           \
    }                                                                                                                  \
    static void multiply_##name(void *to, const void *from, size_t count) {                                            \
        multiply_reals(to, from, count, is_double);                                                                    \
    }                                                                                                                  \
    static double inner_##name(const void *a, const void *b, size_t count) {                                           \
        return inner_product(a, b, count, is_double);                                                                  \
    }                                                                                                                  \
    static void narrow_##name(void *to, double factor, const double *from, size_t count) {                             \
        narrow_to_reals(to, factor, from, count, is_double);                                                           \
    }                                                                                                                  \
    static void code_ramps_##name(const RampLanes *ramps, const RampedValue *values, size_t count, void *line) {       \
        code_by_ramps(ramps, values, count, line, is_double);                                                          \
    }                                                                                                                  \
    static Extremes descend_##name(const SmoLanes *smo, const void *rising, const void *falling, double step) {        \
        return descend(smo, rising, falling, step, is_double);                                                         \
    }                                                                                                                  \
    static size_t partner_##name(const SmoLanes *smo, const void *row, double row_diagonal, double top) {              \
        return find_partner(smo, row, row_diagonal, top, is_double);                                                   \
    }                                                                                                                  \
    static void gather_##name(const void *reals, const uint32_t *places, size_t count, void *out) {                    \
        gather_reals(reals, places, count, out, is_double);                                                            \
    }                                                                                                                  \
    static void pack_##name(const void *const *points, size_t count, size_t depth, void *panel) {                      \
        pack_points(points, count, depth, panel, is_double);                                                           \
    }                                                                                                                  \
    static void mirror_##name(void *const *rows, size_t first, size_t end, size_t count) {                             \
        mirror_rows(rows, first, end, count, is_double);                                                               \
    }                                                                                                                  \
    static void common_##name(const CommonEntries *row, const void *tile, size_t n_columns, void *out) {               \
        multiply_common(row, tile, n_columns, out, is_double);                                                         \
    }                                                                                                                  \
    static void scatter_##name(const SparseColumns *columns, const int32_t *slots, const void *values, size_t count,   \
                               size_t n_columns, void *out) {                                                          \
        scatter_products(columns, slots, values, count, n_columns, out, is_double);                                    \
    }

DEFINE_ROUTINES(floats, false)
DEFINE_ROUTINES(doubles, true)

#define ROUTINES(name, size)                                                                                           \
    {                                                                                                                  \
        size, VECTOR_BYTES / (size), TILE_VECTORS *VECTOR_BYTES / (size), block_##name, block_across_##name,           \
            eliminate_##name, forward_##name, backward_##name, put_line_##name, finish_##name, accumulate_##name,      \
            dot_##name, mix_##name, multiply_##name, inner_##name, narrow_##name, code_ramps_##name, descend_##name,   \
            partner_##name, gather_##name, pack_##name, mirror_##name, common_##name, scatter_##name                   \
    }
#define SIMD_PATH(name)                                                                                                \
    { name, ROUTINES(floats, 4), ROUTINES(doubles, 8), scan_extremes, scan_violators }

#endif
