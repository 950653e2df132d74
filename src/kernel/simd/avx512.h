/* The primitives of AVX-512F. */
#ifndef ACCGEN_KERNEL_AVX512_H
#define ACCGEN_KERNEL_AVX512_H

#define VECTOR_BYTES 64
enum { TILE_VECTORS = 3 };

#include "kernel/simd/vector.h"

#include <immintrin.h>

INLINE Vector fused(Vector a, Vector b, Vector c, bool is_double) {
    return is_double ? (Vector)_mm512_fmadd_pd((Doubles)a, (Doubles)b, (Doubles)c) : (Vector)_mm512_fmadd_ps(a, b, c);
}

INLINE Vector larger(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)_mm512_max_pd((Doubles)a, (Doubles)b) : (Vector)_mm512_max_ps(a, b);
}

INLINE Vector smaller(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)_mm512_min_pd((Doubles)a, (Doubles)b) : (Vector)_mm512_min_ps(a, b);
}

INLINE Vector if_at_least(Vector a, Vector b, Vector yes, Vector no, bool is_double) {
    if (is_double)
        return (Vector)_mm512_mask_blend_pd(_mm512_cmp_pd_mask((Doubles)a, (Doubles)b, _CMP_GE_OQ), (Doubles)no,
                                            (Doubles)yes);
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_GE_OQ), no, yes);
}

INLINE unsigned doubles_at_least(Vector a, Vector b) {
    return _mm512_cmp_pd_mask((Doubles)a, (Doubles)b, _CMP_GE_OQ);
}

INLINE Vector quantised_quotient(Vector a, Vector b, bool is_double) {
    return multiply(a, is_double ? (Vector)_mm512_rcp14_pd((Doubles)b) : (Vector)_mm512_rcp14_ps(b), is_double);
}

INLINE double largest_lane(Vector vector, bool is_double) {
    return is_double ? _mm512_reduce_max_pd((Doubles)vector) : (double)_mm512_reduce_max_ps(vector);
}

INLINE Vector widen(const float *floats) {
    return (Vector)_mm512_cvtps_pd(_mm256_loadu_ps(floats));
}

INLINE void interleave(Vector a, Vector b, Vector out[2]) {
    Integers first = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    out[0] = _mm512_permutex2var_ps(a, (__m512i)first, b);
    out[1] = _mm512_permutex2var_ps(a, (__m512i)(first + 8), b);
}

#endif
