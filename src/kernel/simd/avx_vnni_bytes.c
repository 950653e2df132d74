/* Products of bytes with AVX-VNNI, which takes one side unsigned. */
#include "kernel/simd/avx2.h"

enum { TILE_ROWS = 6, WORDS_PER_STEP = 1, LARGEST_BYTE = INT8_MAX, COLUMN_BIAS = 128 };

INLINE Integers add_byte_products(const Vector *row, const Vector *column, Integers sum) {
    return (Integers)_mm256_dpbusd_avx_epi32((__m256i)sum, (__m256i)*column, (__m256i)*row);
}

#include "kernel/simd/byte_routines.h"

const ByteRoutines BYTES_AVX_VNNI = BYTE_ROUTINES;
