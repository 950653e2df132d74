/* The primitives of NEON on 64-bit Arm. */
#ifndef ACCGEN_KERNEL_NEON_H
#define ACCGEN_KERNEL_NEON_H

#define VECTOR_BYTES 16
enum { TILE_VECTORS = 4 };

#include "kernel/simd/vector.h"

#include <arm_neon.h>

INLINE Vector fused(Vector a, Vector b, Vector c, bool is_double) {
    return is_double ? (Vector)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b)
                     : (Vector)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

INLINE Vector larger(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)vmaxnmq_f64((float64x2_t)a, (float64x2_t)b)
                     : (Vector)vmaxnmq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE Vector smaller(Vector a, Vector b, bool is_double) {
    return is_double ? (Vector)vminnmq_f64((float64x2_t)a, (float64x2_t)b)
                     : (Vector)vminnmq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE Vector if_at_least(Vector a, Vector b, Vector yes, Vector no, bool is_double) {
    return is_double ? (Vector)vbslq_f64(vcgeq_f64((float64x2_t)a, (float64x2_t)b), (float64x2_t)yes, (float64x2_t)no)
                     : (Vector)vbslq_f32(vcgeq_f32((float32x4_t)a, (float32x4_t)b), (float32x4_t)yes, (float32x4_t)no);
}

INLINE unsigned doubles_at_least(Vector a, Vector b) {
    return (unsigned)vaddvq_u64(vcgeq_f64((float64x2_t)a, (float64x2_t)b) & (uint64x2_t){1, 2});
}

INLINE Vector quantised_quotient(Vector a, Vector b, bool is_double) {
    return divide(a, b, is_double);
}

INLINE double largest_lane(Vector vector, bool is_double) {
    return is_double ? vmaxnmvq_f64((float64x2_t)vector) : (double)vmaxnmvq_f32((float32x4_t)vector);
}

INLINE Vector widen(const float *floats) {
    return (Vector)vcvt_f64_f32(vld1_f32(floats));
}

INLINE void interleave(Vector a, Vector b, Vector out[2]) {
    out[0] = (Vector)vzip1q_f32((float32x4_t)a, (float32x4_t)b);
    out[1] = (Vector)vzip2q_f32((float32x4_t)a, (float32x4_t)b);
}

#endif
