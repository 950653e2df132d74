#include "kernel/simd/simd.h"

#include <stdlib.h>
#include <string.h>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

const Simd *simd_available(size_t index) {
    const Simd *paths[5] = {0};
    size_t count = 0;
#if defined(__x86_64__)
    /* The compiler's test includes that the system saves the wide registers. */
    if (__builtin_cpu_supports("avx512f"))
        paths[count++] = &SIMD_AVX512;
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw"))
        paths[count++] = &SIMD_AVX512_BW;
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#if defined(HAS_AVX_VNNI) && !defined(__clang_analyzer__) /* the linter may be older than the compiler */
    if (has_avx2 && __builtin_cpu_supports("avxvnni"))
        paths[count++] = &SIMD_AVX_VNNI;
#endif
    if (has_avx2)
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

const ByteRoutines *simd_bytes(const Simd *simd) {
#if defined(__x86_64__)
    if (simd == &SIMD_AVX512 && __builtin_cpu_supports("avx512bw"))
        return __builtin_cpu_supports("avx512vnni") ? &BYTES_AVX512 : &BYTES_AVX512_BW;
    if (simd == &SIMD_AVX512_BW)
        return &BYTES_AVX512_BW;
    if (simd == &SIMD_AVX2)
        return &BYTES_AVX2;
#if defined(HAS_AVX_VNNI)
    if (simd == &SIMD_AVX_VNNI)
        return &BYTES_AVX_VNNI;
#endif
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
    if (simd == &SIMD_NEON)
        return &BYTES_NEON;
#elif defined(__aarch64__) && defined(__linux__)
    if (simd == &SIMD_NEON && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP))
        return &BYTES_NEON;
#endif
    (void)simd;
    return NULL;
}
