#include "kernel/simd/avx512.h"

/* The tile takes 24 of the 32 registers. */
enum { TILE_ROWS = 8 };

#include "kernel/simd/routines.h"

const Simd SIMD_AVX512 = SIMD_PATH("avx512");
const Simd SIMD_AVX512_BW = SIMD_PATH("avx512bw"); /* which forgoes VNNI */
