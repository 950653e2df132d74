/* Products of bytes with AVX-VNNI, which takes one side unsigned. Plain AVX2 multiplies bytes under twice as fast as
 * floats, which does not pay for screening. */
#include "kernel/simd/avx2.h"

enum { TILE_ROWS = 6, COLUMN_BIAS = 128 };

INLINE Integers add_byte_products(Vector row, Vector column, Integers sum) {
    return (Integers)_mm256_dpbusd_avx_epi32((__m256i)sum, (__m256i)column, (__m256i)row);
}

#include "kernel/simd/byte_routines.h"

const ByteRoutines BYTES_AVX2 = BYTE_ROUTINES;
