/* Products of bytes with AVX-512 VNNI, which takes one side unsigned. */
#include "kernel/simd/avx512.h"

enum { TILE_ROWS = 8, WORDS_PER_STEP = 1, LARGEST_BYTE = INT8_MAX, COLUMN_BIAS = 128 };

INLINE Integers add_byte_products(const Vector *row, const Vector *column, Integers sum) {
    return (Integers)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)*column, (__m512i)*row);
}

#include "kernel/simd/byte_routines.h"

const ByteRoutines BYTES_AVX512 = BYTE_ROUTINES;
