/* Seeded random numbers (SplitMix64), the same on every platform. */
#ifndef ACCGEN_BASE_RANDOM_H
#define ACCGEN_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t random_hash(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = random_next(&(Random){hash ^ (unsigned char)*text});
    return hash;
}

typedef enum {
    STREAM_FOLDS,
    STREAM_PLATT,
    STREAM_SAMPLE,
    STREAM_CARRY,
    STREAM_TUNING,
    STREAM_PROFILE,
    STREAM_SUBSET,
    STREAM_CLUSTERS
} Stream;

/* Each task takes its own stream, so that no draw depends on which thread ran first. */
static inline Random random_stream(uint64_t seed, Stream purpose, uint64_t task) {
    Random mixer = {seed};
    mixer.state = random_next(&mixer) + (uint64_t)purpose;
    mixer.state = random_next(&mixer) + task;
    return (Random){random_next(&mixer)};
}

/* One of `count` items, from the part with this number when they are cut into `parts`. */
static inline size_t random_stratified(Random *random, size_t part, size_t parts, size_t count) {
    size_t first = part * count / parts, end = (part + 1) * count / parts;
    return first + random_next(random) % (end - first);
}

static inline double random_uniform(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline void random_shuffle(Random *random, size_t *items, size_t count) {
    for (size_t left = count; left > 1; left--) {
        size_t pick = random_next(random) % left;
        size_t item = items[pick];
        items[pick] = items[left - 1];
        items[left - 1] = item;
    }
}

#endif
