/* The loops along lines of reals. */
#ifndef ACCGEN_KERNEL_LINE_LOOPS_H
#define ACCGEN_KERNEL_LINE_LOOPS_H

#include "kernel/simd/vector.h"

INLINE Vector load_doubles(const void *reals, size_t index, bool is_double) {
    return is_double ? load(reals, index, true) : widen((const float *)reals + index);
}

INLINE double weighted_sum(const void *reals, const double *weights, size_t count, bool is_double) {
    Vector even = splat(0, true), odd = even;
    for (size_t j = 0, next = lanes(true); j < count; j += 2 * next) {
        even = fused(load(weights, j, true), load_doubles(reals, j, is_double), even, true);
        if (j + next < count)
            odd = fused(load(weights, j + next, true), load_doubles(reals, j + next, is_double), odd, true);
    }
    return sum_of_lanes(add(even, odd, true), true);
}

INLINE void mix_reals(void *to, double keep, double factor, const void *from, size_t count, bool is_double) {
    Vector kept = splat(keep, is_double), added = splat(factor, is_double);
    for (size_t j = 0, end = keep == 0 ? count : 0; j < end; j += lanes(is_double))
        store(to, j, multiply(added, load(from, j, is_double), is_double), is_double);
    for (size_t j = 0, end = keep == 0 ? 0 : count; j < end; j += lanes(is_double))
        store(to, j,
              fused(added, load(from, j, is_double), multiply(kept, load(to, j, is_double), is_double), is_double),
              is_double);
}

INLINE void multiply_reals(void *to, const void *from, size_t count, bool is_double) {
    for (size_t j = 0; j < count; j += lanes(is_double))
        store(to, j, multiply(load(to, j, is_double), load(from, j, is_double), is_double), is_double);
}

INLINE double inner_product(const void *a, const void *b, size_t count, bool is_double) {
    enum { N_SUMS = 4 };
    Vector sums[N_SUMS] = {0};
    size_t j = 0, next = lanes(is_double);
    for (; j + N_SUMS * next <= count; j += N_SUMS * next)
#pragma GCC unroll 4
        for (size_t v = 0; v < N_SUMS; v++)
            sums[v] = fused(load(a, j + v * next, is_double), load(b, j + v * next, is_double), sums[v], is_double);
    for (; j < count; j += next)
        sums[0] = fused(load(a, j, is_double), load(b, j, is_double), sums[0], is_double);
    return sum_of_lanes(add(add(sums[0], sums[1], is_double), add(sums[2], sums[3], is_double), is_double), is_double);
}

INLINE void narrow_to_reals(void *to, double factor, const double *from, size_t count, bool is_double) {
    for (size_t j = 0; j < count; j += lanes(true))
        store_doubles(to, j, multiply(splat(factor, true), load(from, j, true), true), is_double);
}

INLINE void code_by_ramps(const RampLanes *given, const RampedValue *values, size_t count, void *line, bool is_double) {
    static const double LANES[MAX_LANES / 2] = {0, 1, 2, 3, 4, 5, 6, 7};
    const RampLanes ramps = *given;
    for (const RampedValue *each = values; each < values + count; each++) {
        Vector value = splat(each->value, true);
        for (size_t place = each->first, end = each->end; place < end; place += lanes(true)) {
            Vector clipped =
                smaller(larger(value, load(ramps.lows, place, true), true), load(ramps.highs, place, true), true);
            Vector coded = multiply(subtract(clipped, load(ramps.at_zero, place, true), true),
                                    load(ramps.factors, place, true), true);
            coded = if_at_least(load(LANES, 0, true), splat((int32_t)(end - place), true), splat(0, true), coded, true);
            store_doubles(line, place, subtract(coded, load(ramps.centres, place, true), true), is_double);
        }
    }
}

INLINE Vector add_weighted(Vector sum, const void *const *rows, const Vector *weights, size_t group, size_t at,
                           bool is_double) {
#pragma GCC unroll 8
    for (size_t r = 0; r < group; r++)
        sum = fused(weights[r], load_doubles(rows[r], at, is_double), sum, true);
    return sum;
}

/* Adds `group` rows in one pass over the sums. The last, partial vector of sums is kept in *tail. */
INLINE void accumulate_group(const void *const *all_rows, const double *all_weights, size_t group, size_t offset,
                             size_t count, double *sums, Vector *tail, bool is_double) {
    const void *rows[8];
    Vector weights[8];
#pragma GCC unroll 8
    for (size_t r = 0; r < group; r++) {
        rows[r] = all_rows[r];
        weights[r] = splat(all_weights[r], true);
    }
    size_t j = 0;
    for (; j + lanes(true) <= count; j += lanes(true))
        store(sums, j, add_weighted(load(sums, j, true), rows, weights, group, offset + j, is_double), true);
    if (j < count)
        *tail = add_weighted(*tail, rows, weights, group, offset + j, is_double);
}

INLINE void accumulate_rows(const void *const *rows, const double *weights, size_t n_rows, size_t offset, size_t count,
                            double *sums, bool is_double) {
    size_t left_over = count % lanes(true), r = 0;
    Vector tail = splat(0, true);
    if (left_over)
        memcpy(&tail, sums + count - left_over, left_over * sizeof *sums);
    for (; r + 8 <= n_rows; r += 8)
        accumulate_group(rows + r, weights + r, 8, offset, count, sums, &tail, is_double);
    for (; r + 2 <= n_rows; r += 2)
        accumulate_group(rows + r, weights + r, 2, offset, count, sums, &tail, is_double);
    if (r < n_rows)
        accumulate_group(rows + r, weights + r, 1, offset, count, sums, &tail, is_double);
    if (left_over)
        memcpy(sums + count - left_over, &tail, left_over * sizeof *sums);
}

#endif
