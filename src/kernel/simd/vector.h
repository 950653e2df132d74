/* One register of floats or doubles, and the operations that the compiler can write for any instruction set.
 * `is_double` is a constant wherever these are inlined, so each call becomes one instruction.
 * The including file defines VECTOR_BYTES. */
#ifndef ACCGEN_KERNEL_VECTOR_H
#define ACCGEN_KERNEL_VECTOR_H

#include "kernel/simd/simd.h"

#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef float HalfVector __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef int32_t Integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Bits32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Bits64 __attribute__((vector_size(VECTOR_BYTES)));

INLINE size_t real_size(bool is_double) {
    return is_double ? sizeof(double) : sizeof(float);
}

INLINE size_t lanes(bool is_double) {
    return VECTOR_BYTES / real_size(is_double);
}

INLINE Vector load(const void *reals, size_t index, bool is_double) {
    Vector vector;
    memcpy(&vector, (const char *)reals + index * real_size(is_double), sizeof vector);
    return vector;
}

INLINE void store(void *reals, size_t index, Vector vector, bool is_double) {
    memcpy((char *)reals + index * real_size(is_double), &vector, sizeof vector);
}

/* A vector of doubles, as so many reals. */
INLINE void store_doubles(void *reals, size_t index, Vector doubles, bool is_double) {
    HalfVector floats = __builtin_convertvector((Doubles)doubles, HalfVector);
    if (is_double)
        store(reals, index, doubles, true);
    else
        memcpy((float *)reals + index, &floats, sizeof floats);
}

INLINE double sum_of_lanes(Vector vector, bool is_double) {
    double sum = 0;
    for (size_t lane = 0; lane < lanes(is_double); lane++)
        sum += is_double ? ((Doubles)vector)[lane] : (double)vector[lane];
    return sum;
}

/* x - 0 is x for every x, -0 included, so no subtraction is emitted. */
INLINE Vector splat(double value, bool is_double) {
    return is_double ? (Vector)(value - (Doubles){0}) : (float)value - (Vector){0};
}

INLINE Vector splat_from(const void *reals, size_t index, bool is_double) {
    return is_double ? (Vector)(((const double *)reals)[index] - (Doubles){0})
                     : ((const float *)reals)[index] - (Vector){0};
}

INLINE Vector add(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)((Doubles)a + (Doubles)b) : a + b;
}

INLINE Vector subtract(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)((Doubles)a - (Doubles)b) : a - b;
}

INLINE Vector multiply(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)((Doubles)a * (Doubles)b) : a * b;
}

INLINE Vector divide(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)((Doubles)a / (Doubles)b) : a / b;
}

/* Adds the integer in the low bits of `integer` to the exponent of `value`. */
INLINE Vector add_to_exponent(Vector value, Vector integer, bool is_double) {
    return is_double ? (Vector)((Bits64)value + ((Bits64)integer << 52))
                     : (Vector)((Bits32)value + ((Bits32)integer << 23));
}

/* ---- What each instruction set defines, besides TILE_ROWS and TILE_VECTORS ---- */

/* a b + c */
INLINE Vector fused(Vector a, Vector b, Vector c, bool is_double);
INLINE Vector larger(Vector a, Vector b, bool is_double);
INLINE Vector smaller(Vector a, Vector b, bool is_double);
/* a >= b ? yes : no */
INLINE Vector if_at_least(Vector a, Vector b, Vector yes, Vector no, bool is_double);
/* A bit for each lane of doubles in which a >= b. */
INLINE unsigned doubles_at_least(Vector a, Vector b);
/* a / b, to 4 digits or better */
INLINE Vector quantised_quotient(Vector a, Vector b, bool is_double);
INLINE double largest_lane(Vector vector, bool is_double);
/* A vector of doubles from as many floats. */
INLINE Vector widen(const float *floats);
/* Floats of a and b by turns: from their first halves in out[0], and from their second in out[1]. */
INLINE void interleave(Vector a, Vector b, Vector out[2]);

#endif
