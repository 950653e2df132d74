/* Rows of kernel values, shared by all threads under one budget. The least recently used go first.
 * A line is one point's values against one set of columns, which `key` identifies. */
#ifndef ACCGEN_KERNEL_CACHE_H
#define ACCGEN_KERNEL_CACHE_H

#include "base/run.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct CacheLine CacheLine;

typedef struct {
    size_t budget, used; /* bytes; lines in use may take it past the budget */
    size_t last_key;
    CacheLine **buckets;
    size_t n_buckets, n_lines;
    CacheLine *oldest, *newest; /* of the lines that no one is using */
    /* A large cache cuts its first lasting lines from slabs, which get huge pages. Those lines stay to the end. */
    Arena slabs;
    char *slab;
    size_t slab_left, slabs_allowed; /* bytes */
    pthread_mutex_t lock;
} Cache;

void cache_open(Cache *cache, size_t budget);
void cache_close(Cache *cache);

size_t cache_new_key(Cache *cache);
/* Drops these points' lines, none of which may be in use. */
void cache_forget(Cache *cache, size_t key, const size_t *points, size_t count);
/* Call before longer lines replace all the others, which one by one would leave holes that are too small. */
void cache_empty_if_full(Cache *cache);

/* These two give a line that stays until cache_release, or NULL if it is not there, or memory fails.
 * A lasting line may keep its room until the cache is closed, even if it is forgotten. */
CacheLine *cache_find(Cache *cache, size_t key, size_t point);
CacheLine *cache_create(Run *run, Cache *cache, size_t key, size_t point, size_t bytes, bool is_lasting);

/* A created line can be found from now on, if it was `filled`. Accepts NULL. */
void cache_release(Cache *cache, CacheLine *line, bool filled);

void *cache_values(CacheLine *line);

#endif
