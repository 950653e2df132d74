/* The loops that move reals between layouts, and the sparse product. */
#ifndef ACCGEN_KERNEL_MOVE_LOOPS_H
#define ACCGEN_KERNEL_MOVE_LOOPS_H

#include "kernel/simd/vector.h"

INLINE void copy_real(void *to, size_t to_index, const void *from, size_t from_index, bool wide) {
    memcpy((char *)to + to_index * real_size(wide), (const char *)from + from_index * real_size(wide), real_size(wide));
}

INLINE void gather_reals(const void *reals, const uint32_t *places, size_t count, void *out, bool wide) {
#pragma GCC unroll 8
    for (size_t j = 0; j < count; j++)
        copy_real(out, j, reals, places[j], wide);
}

typedef float Four __attribute__((vector_size(16)));

/* Four features of four points. The compiler makes shuffles of these. */
INLINE void transpose_four(const void *const *points, size_t k, float *out, size_t width) {
    Four in[4];
    for (size_t p = 0; p < 4; p++)
        memcpy(&in[p], (const float *)points[p] + k, sizeof(Four));
    Four low[2] = {{in[0][0], in[1][0], in[0][1], in[1][1]}, {in[2][0], in[3][0], in[2][1], in[3][1]}};
    Four high[2] = {{in[0][2], in[1][2], in[0][3], in[1][3]}, {in[2][2], in[3][2], in[2][3], in[3][3]}};
    Four turned[4] = {{low[0][0], low[0][1], low[1][0], low[1][1]},
                      {low[0][2], low[0][3], low[1][2], low[1][3]},
                      {high[0][0], high[0][1], high[1][0], high[1][1]},
                      {high[0][2], high[0][3], high[1][2], high[1][3]}};
    for (size_t f = 0; f < 4; f++)
        memcpy(out + f * width, &turned[f], sizeof(Four));
}

INLINE void pack_points(const void *const *points, size_t count, size_t depth, void *panel, bool wide) {
    size_t width = TILE_VECTORS * lanes(wide), fours = wide ? 0 : count / 4 * 4;
    if (count < width)
        memset(panel, 0, width * depth * real_size(wide));
    for (size_t first = 0; first < depth; first += 64) { /* in slices that stay in the first-level cache */
        size_t end = depth - first < 64 ? depth : first + 64;
        for (size_t lane = 0; lane < fours; lane += 4)
            for (size_t k = first; k + 4 <= end; k += 4)
                transpose_four(points + lane, k, (float *)panel + k * width + lane, width);
        for (size_t lane = 0; lane < count; lane++)
            for (size_t k = lane < fours ? end / 4 * 4 : first; k < end; k++)
                copy_real(panel, k * width + lane, points[lane], k, wide);
    }
}

INLINE void scatter_products(const SparseColumns *sparse, const int32_t *slots, const void *values, size_t count,
                             void *out, bool wide) {
    const SparseColumns columns = *sparse;
    for (size_t entry = 0; entry < count; entry++) {
        size_t first = columns.starts[slots[entry]], end = columns.starts[slots[entry] + 1];
        if (end - first == columns.width) {
            Vector value = splat_from(values, entry, wide);
            for (size_t j = 0; j < columns.width; j += lanes(wide))
                store(out, j,
                      add(load(out, j, wide), multiply(value, load(columns.values, first + j, wide), wide), wide),
                      wide);
        } else if (wide) {
            double value = ((const double *)values)[entry];
            for (size_t place = first; place < end; place++)
                ((double *)out)[columns.owners[place]] += value * ((const double *)columns.values)[place];
        } else {
            float value = ((const float *)values)[entry];
            for (size_t place = first; place < end; place++)
                ((float *)out)[columns.owners[place]] += value * ((const float *)columns.values)[place];
        }
    }
}

#endif
