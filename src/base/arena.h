/* Memory that is freed all at once. Take several arrays, then test `failed` once. */
#ifndef ACCGEN_BASE_ARENA_H
#define ACCGEN_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

/* Starts as {0}. One thread at a time. */
typedef struct {
    ArenaBlock *blocks, *spares;
    bool failed;
} Arena;

/* Zeroed, and aligned to a cache line. NULL only on failure, even for a count of 0. */
void *arena_array(Arena *arena, size_t count, size_t size);
/* The same, not zeroed. */
void *arena_buffer(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_text(Arena *arena, const char *text);
/* The listed items of an array. NULL for NULL. */
void *arena_pick(Arena *arena, const void *items, const size_t *picks, size_t count, size_t size);

/* Makes room for `needed` items in an array of this arena (or NULL) that has room for *capacity. The array may move.
 * On failure it is returned as it was. */
void *arena_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t size);

/* Moves all of `other`'s memory, and its failure, to `arena`. */
void arena_adopt(Arena *arena, Arena *other);
void arena_free(Arena *arena);
/* Ends all its arrays, but keeps their memory for the next ones. Under some settings, such as those of Dask's workers,
 * malloc would give it back to the system each time. */
void arena_recycle(Arena *arena);

enum { HUGE_PAGE = 2 << 20 };

typedef struct {
    char *first;
    size_t count;
} HugePages;

/* The part of an array for which an arena asks for huge pages. */
HugePages huge_pages_of(void *items, size_t bytes);

static inline size_t smaller_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static inline size_t round_up(size_t count, size_t unit) {
    return divide_up(count, unit) * unit;
}

#endif
