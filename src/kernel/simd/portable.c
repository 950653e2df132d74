/* Any processor: the compiler turns these into whatever its baseline has. Products are rounded before they are added.
 */
#define VECTOR_BYTES 16
enum { TILE_ROWS = 4, TILE_VECTORS = 2 };

#include "kernel/simd/vector.h"

INLINE Vector fused(Vector a, Vector b, Vector c, bool is_double) {
    return add(multiply(a, b, is_double), c, is_double);
}

INLINE Vector if_at_least(Vector a, Vector b, Vector yes, Vector no, bool is_double) {
    Bits32 mask = is_double ? (Bits32)((Doubles)a >= (Doubles)b) : (Bits32)(a >= b);
    return (Vector)((mask & (Bits32)yes) | (~mask & (Bits32)no));
}

INLINE unsigned doubles_at_least(Vector a, Vector b) {
    Bits64 bits = (Bits64)((Doubles)a >= (Doubles)b) & (Bits64){1, 2};
    return (unsigned)(bits[0] | bits[1]);
}

INLINE Vector larger(Vector a, Vector b, bool is_double) {
    return if_at_least(a, b, a, b, is_double);
}

INLINE Vector smaller(Vector a, Vector b, bool is_double) {
    return if_at_least(b, a, a, b, is_double);
}

INLINE Vector quantised_quotient(Vector a, Vector b, bool is_double) {
    return divide(a, b, is_double);
}

INLINE double largest_lane(Vector vector, bool is_double) {
    vector = larger(vector, (Vector){vector[2], vector[3], vector[0], vector[1]}, is_double);
    if (is_double)
        return ((Doubles)vector)[0];
    return (double)(vector[0] > vector[1] ? vector[0] : vector[1]);
}

INLINE Vector widen(const float *floats) {
    return (Vector)(Doubles){(double)floats[0], (double)floats[1]};
}

INLINE void interleave(Vector a, Vector b, Vector out[2]) {
    out[0] = (Vector){a[0], b[0], a[1], b[1]};
    out[1] = (Vector){a[2], b[2], a[3], b[3]};
}

#include "kernel/simd/routines.h"

const Simd SIMD_PORTABLE = SIMD_PATH("portable");
