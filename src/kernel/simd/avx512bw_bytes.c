/* Products of bytes with AVX-512 that has no VNNI, in 7 bits as in avx2_bytes.c. */
#include "kernel/simd/avx512.h"

enum { TILE_ROWS = 6, WORDS_PER_STEP = 2, LARGEST_BYTE = 63, COLUMN_BIAS = 64 };

INLINE Integers add_byte_products(const Vector *row, const Vector *column, Integers sum) {
    __m512i fours = _mm512_add_epi16(_mm512_maddubs_epi16((__m512i)column[0], (__m512i)row[0]),
                                     _mm512_maddubs_epi16((__m512i)column[1], (__m512i)row[1]));
    return sum + (Integers)_mm512_madd_epi16(fours, _mm512_set1_epi16(1));
}

#include "kernel/simd/byte_routines.h"

const ByteRoutines BYTES_AVX512_BW = BYTE_ROUTINES;
