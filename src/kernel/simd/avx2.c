#include "kernel/simd/avx2.h"

/* The tile takes 12 of the 16 registers. */
enum { TILE_ROWS = 6 };

#include "kernel/simd/routines.h"

const Simd SIMD_AVX2 = SIMD_PATH("avx2");
const Simd SIMD_AVX_VNNI = SIMD_PATH("avxvnni"); /* which differs only in its bytes */
