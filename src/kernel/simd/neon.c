#include "kernel/simd/neon.h"

/* The tile takes 24 of the 32 registers. */
enum { TILE_ROWS = 6 };

#include "kernel/simd/routines.h"

const Simd SIMD_NEON = SIMD_PATH("neon");
