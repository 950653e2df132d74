/* The primitives of AVX2 with FMA. */
#ifndef ACCGEN_KERNEL_AVX2_H
#define ACCGEN_KERNEL_AVX2_H

#define VECTOR_BYTES 32
enum { TILE_VECTORS = 2 };

#include "kernel/simd/vector.h"

#include <immintrin.h>

INLINE Vector fused(Vector a, Vector b, Vector c, bool is_double) {
    return is_double ? (Vector)_mm256_fmadd_pd((Doubles)a, (Doubles)b, (Doubles)c) : (Vector)_mm256_fmadd_ps(a, b, c);
}

INLINE Vector larger(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)_mm256_max_pd((Doubles)a, (Doubles)b) : (Vector)_mm256_max_ps(a, b);
}

INLINE Vector smaller(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)_mm256_min_pd((Doubles)a, (Doubles)b) : (Vector)_mm256_min_ps(a, b);
}

INLINE Vector if_at_least(Vector a, Vector b, Vector yes, Vector no, bool is_double) {
    if (is_double)
        return (Vector)_mm256_blendv_pd((Doubles)no, (Doubles)yes, _mm256_cmp_pd((Doubles)a, (Doubles)b, _CMP_GE_OQ));
    return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_GE_OQ));
}

INLINE unsigned doubles_at_least(Vector a, Vector b) {
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd((Doubles)a, (Doubles)b, _CMP_GE_OQ));
}

/* A true division: the result of AVX's approximate reciprocal is not the same on every processor. */
INLINE Vector quantised_quotient(Vector a, Vector b, bool is_double) {
    return divide(a, b, is_double);
}

INLINE double largest_lane(Vector vector, bool is_double) {
    vector = larger(vector, _mm256_permute2f128_ps(vector, vector, 1), is_double);
    vector = larger(vector, _mm256_permute_ps(vector, _MM_SHUFFLE(1, 0, 3, 2)), is_double);
    if (is_double)
        return ((Doubles)vector)[0];
    return (double)_mm256_max_ps(vector, _mm256_movehdup_ps(vector))[0];
}

INLINE Vector widen(const float *floats) {
    return (Vector)_mm256_cvtps_pd(_mm_loadu_ps(floats));
}

INLINE void interleave(Vector a, Vector b, Vector out[2]) {
    Vector low = _mm256_unpacklo_ps(a, b), high = _mm256_unpackhi_ps(a, b);
    out[0] = _mm256_permute2f128_ps(low, high, 0x20);
    out[1] = _mm256_permute2f128_ps(low, high, 0x31);
}

#endif
