/* Compiles the loops for floats and for doubles. An instruction set's file includes this after its primitives. */
#ifndef ACCGEN_KERNEL_ROUTINES_H
#define ACCGEN_KERNEL_ROUTINES_H

#include "kernel/simd/block_loops.h"
#include "kernel/simd/smo_loops.h"

static void block_narrow(const Block *block) {
    compute_block(block, false);
}

static void block_wide(const Block *block) {
    compute_block(block, true);
}

static void finish_narrow(const Finish *finish, double row_h, const void *column_h, void *values, size_t count) {
    finish_values(finish, row_h, column_h, values, count, false);
}

static void finish_wide(const Finish *finish, double row_h, const void *column_h, void *values, size_t count) {
    finish_values(finish, row_h, column_h, values, count, true);
}

static void accumulate_narrow(const void *const *rows, const double *weights, size_t n_rows, size_t offset,
                              size_t count, double *sums) {
    accumulate_rows(rows, weights, n_rows, offset, count, sums, false);
}

static void accumulate_wide(const void *const *rows, const double *weights, size_t n_rows, size_t offset, size_t count,
                            double *sums) {
    accumulate_rows(rows, weights, n_rows, offset, count, sums, true);
}

static Extremes descend_narrow(const SmoLanes *smo, const void *rising, const void *falling, double step) {
    return descend(smo, rising, falling, step, false);
}

static Extremes descend_wide(const SmoLanes *smo, const void *rising, const void *falling, double step) {
    return descend(smo, rising, falling, step, true);
}

static size_t partner_narrow(const SmoLanes *smo, const void *row, double row_diagonal, double top) {
    return find_partner(smo, row, row_diagonal, top, false);
}

static size_t partner_wide(const SmoLanes *smo, const void *row, double row_diagonal, double top) {
    return find_partner(smo, row, row_diagonal, top, true);
}

enum { FLOAT_LANES = VECTOR_BYTES / 4, FLOAT_PANEL = TILE_VECTORS * FLOAT_LANES };

#define NARROW_ROUTINES                                                                                                \
    { 4, FLOAT_LANES, FLOAT_PANEL, block_narrow, finish_narrow, accumulate_narrow, descend_narrow, partner_narrow }
#define WIDE_ROUTINES                                                                                                  \
    { 8, FLOAT_LANES / 2, FLOAT_PANEL / 2, block_wide, finish_wide, accumulate_wide, descend_wide, partner_wide }

#endif
