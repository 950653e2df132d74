/* Products of bytes with plain AVX2, which adds them in 16 bits first. With values of 7 bits, and one side made
 * unsigned, four products fit there: 4 x 127 x 63 < 2^15. */
#include "kernel/simd/avx2.h"

enum { TILE_ROWS = 4, WORDS_PER_STEP = 2, LARGEST_BYTE = 63, COLUMN_BIAS = 64 };

INLINE Integers add_byte_products(const Vector *row, const Vector *column, Integers sum) {
    __m256i fours = _mm256_add_epi16(_mm256_maddubs_epi16((__m256i)column[0], (__m256i)row[0]),
                                     _mm256_maddubs_epi16((__m256i)column[1], (__m256i)row[1]));
    return sum + (Integers)_mm256_madd_epi16(fours, _mm256_set1_epi16(1));
}

#include "kernel/simd/byte_routines.h"

const ByteRoutines BYTES_AVX2 = BYTE_ROUTINES;
