/* Products of bytes with Armv8.2's dot product. */
#include "kernel/simd/neon.h"

enum { TILE_ROWS = 6, WORDS_PER_STEP = 1, LARGEST_BYTE = INT8_MAX, COLUMN_BIAS = 0 };

INLINE Integers add_byte_products(const Vector *row, const Vector *column, Integers sum) {
    return (Integers)vdotq_s32((int32x4_t)sum, (int8x16_t)*column, (int8x16_t)*row);
}

#include "kernel/simd/byte_routines.h"

const ByteRoutines BYTES_NEON = BYTE_ROUTINES;
