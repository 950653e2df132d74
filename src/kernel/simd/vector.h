/* One register of floats or doubles, and the operations that the compiler can write for any instruction set.
 * `wide` means doubles. It is a constant wherever these are inlined, so each call becomes one instruction.
 * The including file defines VECTOR_BYTES. */
#ifndef ACCGEN_KERNEL_VECTOR_H
#define ACCGEN_KERNEL_VECTOR_H

#include "kernel/simd/simd.h"

#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef float Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Bits32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Bits64 __attribute__((vector_size(VECTOR_BYTES)));

INLINE size_t real_size(bool wide) {
    return wide ? sizeof(double) : sizeof(float);
}

INLINE size_t lanes(bool wide) {
    return VECTOR_BYTES / real_size(wide);
}

INLINE Vector load(const void *reals, size_t index, bool wide) {
    Vector vector;
    memcpy(&vector, (const char *)reals + index * real_size(wide), sizeof vector);
    return vector;
}

INLINE void store(void *reals, size_t index, Vector vector, bool wide) {
    memcpy((char *)reals + index * real_size(wide), &vector, sizeof vector);
}

/* x - 0 is x for every x, -0 included, so no subtraction is emitted. */
INLINE Vector splat(double value, bool wide) {
    return wide ? (Vector)(value - (Doubles){0}) : (float)value - (Vector){0};
}

INLINE Vector splat_from(const void *reals, size_t index, bool wide) {
    return wide ? (Vector)(((const double *)reals)[index] - (Doubles){0}) : ((const float *)reals)[index] - (Vector){0};
}

INLINE Vector add(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Doubles)a + (Doubles)b) : a + b;
}

INLINE Vector subtract(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Doubles)a - (Doubles)b) : a - b;
}

INLINE Vector multiply(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Doubles)a * (Doubles)b) : a * b;
}

INLINE Vector divide(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Doubles)a / (Doubles)b) : a / b;
}

/* Adds the integer in the low bits of `integer` to the exponent of `value`. */
INLINE Vector add_to_exponent(Vector value, Vector integer, bool wide) {
    return wide ? (Vector)((Bits64)value + ((Bits64)integer << 52)) : (Vector)((Bits32)value + ((Bits32)integer << 23));
}

/* ---- What each instruction set defines, besides TILE_ROWS and TILE_VECTORS ---- */

/* a b + c */
INLINE Vector fused(Vector a, Vector b, Vector c, bool wide);
INLINE Vector larger(Vector a, Vector b, bool wide);
INLINE Vector smaller(Vector a, Vector b, bool wide);
/* a >= b ? yes : no */
INLINE Vector if_at_least(Vector a, Vector b, Vector yes, Vector no, bool wide);
/* A bit for each lane of doubles in which a >= b. */
INLINE unsigned doubles_at_least(Vector a, Vector b);
/* a / b, to 4 digits or better */
INLINE Vector rough_quotient(Vector a, Vector b, bool wide);
INLINE double largest_lane(Vector vector, bool wide);
/* A vector of doubles from as many floats. */
INLINE Vector widen(const float *floats);
/* Floats of a and b by turns: from their first halves in out[0], and from their second in out[1]. */
INLINE void interleave(Vector a, Vector b, Vector out[2]);

#endif
