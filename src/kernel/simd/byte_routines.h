/* Compiles the block kernel for points that are rounded to bytes. The including file defines add_byte_products, which
 * adds four products to each 32-bit lane for each of WORDS_PER_STEP words; LARGEST_BYTE, the greatest size that it
 * takes; and COLUMN_BIAS, which its instruction needs added to the columns' bytes. */
#ifndef ACCGEN_KERNEL_BYTE_ROUTINES_H
#define ACCGEN_KERNEL_BYTE_ROUTINES_H

typedef Integers Sum;

#include "kernel/simd/block_loops.h"
#include "kernel/simd/move_loops.h"

INLINE size_t products_in(size_t depth) {
    return depth - BYTE_TRAILER_WORDS;
}

INLINE Vector broadcast(const void *row, size_t k, bool is_double) {
    (void)is_double;
    uint32_t word;
    memcpy(&word, (const char *)row + k * sizeof word, sizeof word);
    return (Vector)(word + (Bits32){0});
}

INLINE Sum add_products(const Vector *row, const Vector *column, Sum sum, bool is_double) {
    (void)is_double;
    return add_byte_products(row, column, sum);
}

INLINE Vector sum_to_dot(Sum sum, const void *row, const void *columns, size_t depth, bool is_double) {
    ByteTrailer trailer = byte_trailer(row, depth);
    Vector column_steps = load(columns, products_in(depth) * TILE_VECTORS * lanes(is_double), is_double);
    return __builtin_convertvector(sum - COLUMN_BIAS * trailer.sum, Vector) * (trailer.step * column_steps);
}

static void block_bytes(const Block *block) {
    compute_block(block, false);
}

static void pack_bytes(const void *const *points, size_t count, size_t depth, void *panel) {
    pack_points(points, count, depth, panel, false);
    uint8_t *bytes = panel;
    for (size_t i = 0; i < products_in(depth) * TILE_VECTORS * VECTOR_BYTES; i++)
        bytes[i] = (uint8_t)(bytes[i] + COLUMN_BIAS);
}

/* The sizes of floats are in the order of their bits, and the compiler vectorises a maximum of integers. */
INLINE float largest_size(const float *values, size_t count) {
    uint32_t largest = 0;
    for (size_t k = 0; k < count; k++) {
        uint32_t bits;
        memcpy(&bits, &values[k], sizeof bits);
        bits &= INT32_MAX;
        largest = bits > largest ? bits : largest;
    }
    float size;
    memcpy(&size, &largest, sizeof size);
    return size;
}

INLINE uint32_t mix_bits(uint32_t bits) {
    bits *= 0x9e3779b1U;
    return (bits ^ bits >> 15) * 0x85ebca6bU;
}

/* Works in integers, in 4096ths of a step. */
static double round_to_bytes(const float *restrict values, size_t count, uint32_t seed, void *point) {
    enum { FRACTION_BITS = 12, UNIT = 1 << FRACTION_BITS, SHIFT = 128 * UNIT, COARSENING = 16 };
    size_t depth = byte_depth(count);
    float largest = largest_size(values, count), step = largest / LARGEST_BYTE;
    int8_t *restrict bytes = memset(point, 0, depth * sizeof(float));
    int32_t sum = 0, squares = 0;
    uint32_t errors = 0, first = mix_bits(seed);
    float scale = UNIT / step;
    for (size_t k = 0; largest > 1e-20F && largest < 1e20F && k < count; k++) {
        uint32_t fine = (uint32_t)(int32_t)(values[k] * scale + (SHIFT + 0.5F));
        uint32_t rounded = (fine + (mix_bits(first + (uint32_t)k) >> (32 - FRACTION_BITS))) & ~(UNIT - 1U);
        int32_t byte = (int32_t)(rounded / UNIT) - SHIFT / UNIT, error = (int32_t)(rounded - fine) / COARSENING;
        bytes[k] = (int8_t)byte;
        sum += byte;
        squares += byte * byte;
        errors += (uint32_t)(error * error);
    }
    memcpy(bytes + products_in(depth) * sizeof(float), &(ByteTrailer){step, sum}, sizeof(ByteTrailer));
    return (double)step * (double)step * (squares - (double)errors * COARSENING * COARSENING / UNIT / UNIT);
}

/* Only a path that has no instruction to sum the products takes several words in a step. */
#define BYTE_ROUTINES                                                                                                  \
    { block_bytes, pack_bytes, round_to_bytes, .is_slow = WORDS_PER_STEP > 1 }

#endif
