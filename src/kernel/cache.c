#include "kernel/cache.h"

#include "base/spin.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 64,
    LEAST_SLAB = 8 << 20,
    MOST_SLAB = 32 << 20,
    BYTES_BEFORE_SLABS = 4 << 20,
    BUDGET_WITHOUT_SLABS = 128 << 20
};

struct CacheLine {
    size_t key, point, bytes, users;
    bool listed, in_slab;
    CacheLine *next_in_bucket, *older, *newer;
};

void *cache_values(CacheLine *line) {
    char *first = (char *)(line + 1);
    return first + (ALIGNMENT - (uintptr_t)first % ALIGNMENT) % ALIGNMENT;
}

void cache_open(Cache *cache, size_t budget) {
    *cache = (Cache){.budget = budget,
                     .slabs_allowed = budget > BUDGET_WITHOUT_SLABS ? (budget - BUDGET_WITHOUT_SLABS) / 2 : 0};
    pthread_mutex_init(&cache->lock, NULL);
}

void cache_close(Cache *cache) {
    while (cache->oldest) {
        CacheLine *line = cache->oldest;
        cache->oldest = line->newer;
        free(line);
    }
    free(cache->buckets);
    arena_free(&cache->slabs);
    pthread_mutex_destroy(&cache->lock);
}

/* The link that holds this line, or the empty one where it would go. */
static CacheLine **link_of(const Cache *cache, size_t key, size_t point) {
    CacheLine **link = &cache->buckets[(key * 0x9e3779b1U + point) & (cache->n_buckets - 1)];
    while (*link && ((*link)->key != key || (*link)->point != point))
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_queue(Cache *cache, CacheLine *line) {
    *(line == cache->oldest ? &cache->oldest : &line->older->newer) = line->newer;
    *(line->newer ? &line->newer->older : &cache->newest) = line->older;
}

static void join_queue(Cache *cache, CacheLine *line) {
    line->older = cache->newest;
    line->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = line;
    cache->newest = line;
}

static void evict(Cache *cache, CacheLine *line) {
    *link_of(cache, line->key, line->point) = line->next_in_bucket;
    leave_queue(cache, line);
    cache->n_lines--;
    cache->used -= line->bytes;
    free(line);
}

static void grow_buckets(Cache *cache) {
    size_t old_count = cache->n_buckets, count = old_count ? 4 * old_count : 256;
    CacheLine **old = cache->buckets, **buckets = calloc(count, sizeof(CacheLine *));
    if (!buckets)
        return; /* the cache is only a speed-up */
    cache->buckets = buckets;
    cache->n_buckets = count;
    for (size_t bucket = 0; bucket < old_count; bucket++) {
        while (old[bucket]) {
            CacheLine *line = old[bucket];
            old[bucket] = line->next_in_bucket;
            line->next_in_bucket = NULL;
            *link_of(cache, line->key, line->point) = line;
        }
    }
    free(old);
}

/* False if another thread computed the same line meanwhile. */
static bool list(Cache *cache, CacheLine *line) {
    if (cache->n_lines >= cache->n_buckets)
        grow_buckets(cache);
    CacheLine **link = cache->buckets ? link_of(cache, line->key, line->point) : NULL;
    if (!link || *link)
        return false;
    *link = line;
    cache->n_lines++;
    return true;
}

size_t cache_new_key(Cache *cache) {
    lock_eagerly(&cache->lock);
    size_t key = ++cache->last_key;
    pthread_mutex_unlock(&cache->lock);
    return key;
}

void cache_forget(Cache *cache, size_t key, const size_t *points, size_t count) {
    lock_eagerly(&cache->lock);
    for (size_t i = 0; cache->buckets && i < count; i++) {
        CacheLine *line = *link_of(cache, key, points[i]);
        if (line && !line->in_slab)
            evict(cache, line);
    }
    pthread_mutex_unlock(&cache->lock);
}

CacheLine *cache_find(Cache *cache, size_t key, size_t point) {
    lock_eagerly(&cache->lock);
    CacheLine *line = cache->buckets ? *link_of(cache, key, point) : NULL;
    if (line && !line->in_slab && line->users++ == 0)
        leave_queue(cache, line);
    pthread_mutex_unlock(&cache->lock);
    return line;
}

static void make_room(Cache *cache, size_t bytes) {
    while (cache->oldest && cache->used + bytes > cache->budget)
        evict(cache, cache->oldest);
}

void cache_empty_if_full(Cache *cache) {
    lock_eagerly(&cache->lock);
    if (cache->used > cache->budget - cache->budget / 16)
        make_room(cache, cache->budget);
    pthread_mutex_unlock(&cache->lock);
}

/* Starts a slab if the last has no room for a line. Returns its size, which is 0 once the slabs' budget is spent. */
static size_t renew_slab(Cache *cache, size_t line_bytes) {
    size_t bytes = smaller_size(MOST_SLAB, round_up(larger_size(LEAST_SLAB, cache->used / 4), ALIGNMENT));
    if (line_bytes <= cache->slab_left || line_bytes >= bytes / 8 || cache->slabs_allowed < bytes ||
        cache->used < BYTES_BEFORE_SLABS)
        return 0;
    make_room(cache, bytes);
    cache->slab = arena_buffer(&cache->slabs, bytes, 1);
    cache->slab_left = cache->slab ? bytes : 0;
    cache->used += cache->slab_left;
    cache->slabs_allowed -= bytes;
    return cache->slab_left;
}

CacheLine *cache_create(Run *run, Cache *cache, size_t key, size_t point, size_t bytes, bool is_lasting) {
    bytes = round_up(bytes + sizeof(CacheLine) + ALIGNMENT, ALIGNMENT);
    lock_eagerly(&cache->lock);
    size_t fresh_bytes = is_lasting ? renew_slab(cache, bytes) : 0;
    char *slab = cache->slab;
    bool in_slab = is_lasting && bytes <= cache->slab_left;
    CacheLine *line;
    if (in_slab) {
        cache->slab_left -= bytes;
        line = (CacheLine *)(slab + cache->slab_left);
    } else {
        make_room(cache, bytes);
        line = malloc(bytes);
        cache->used += line ? bytes : 0;
    }
    pthread_mutex_unlock(&cache->lock);
    run_populate(run, slab, fresh_bytes);
    if (line)
        *line = (CacheLine){.key = key, .point = point, .bytes = bytes, .users = 1, .in_slab = in_slab};
    return line;
}

void cache_release(Cache *cache, CacheLine *line, bool filled) {
    if (!line || (line->in_slab && line->listed)) /* such a line never changes again */
        return;
    lock_eagerly(&cache->lock);
    line->listed = line->listed || (filled && list(cache, line));
    if (!line->in_slab && !line->listed) {
        cache->used -= line->bytes;
        free(line);
    } else if (!line->in_slab && --line->users == 0) {
        join_queue(cache, line);
    }
    pthread_mutex_unlock(&cache->lock);
}
