#include "kernel/simd/simd.h"

#include <stdlib.h>
#include <string.h>

const Simd *simd_available(size_t index) {
    const Simd *paths[4] = {0};
    size_t count = 0;
#if defined(__x86_64__)
    /* The compiler's test includes that the system saves the wide registers. */
    if (__builtin_cpu_supports("avx512f"))
        paths[count++] = &SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        paths[count++] = &SIMD_AVX2;
#elif defined(__aarch64__)
    paths[count++] = &SIMD_NEON;
#endif
    paths[count++] = &SIMD_PORTABLE;
    return index < count ? paths[index] : NULL;
}

const Simd *simd_chosen(void) {
    const char *name = getenv("ACCGEN_SIMD");
    size_t index = 0;
    while (name && *name && simd_available(index) && strcmp(simd_available(index)->name, name) != 0)
        index++;
    return simd_available(index);
}
