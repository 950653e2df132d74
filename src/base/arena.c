#include "base/arena.h"

#include "base/system.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct ArenaBlock {
    ArenaBlock *next;
    size_t bytes;
};

static void *items_of(ArenaBlock *block) {
    char *first = (char *)(block + 1);
    return first + (ALIGNMENT - (uintptr_t)first % ALIGNMENT) % ALIGNMENT;
}

HugePages huge_pages_of(void *items, size_t bytes) {
    size_t skipped = HUGE_PAGE - (uintptr_t)items % HUGE_PAGE;
    return bytes < 2 * (size_t)HUGE_PAGE ? (HugePages){0}
                                         : (HugePages){(char *)items + skipped, (bytes - skipped) / HUGE_PAGE};
}

/* The smallest that is large enough, or NULL. */
static ArenaBlock *take_spare(Arena *arena, size_t bytes) {
    ArenaBlock **best = NULL;
    for (ArenaBlock **link = &arena->spares; *link; link = &(*link)->next)
        if ((*link)->bytes >= bytes && (!best || (*link)->bytes < (*best)->bytes))
            best = link;
    ArenaBlock *block = best ? *best : NULL;
    if (block)
        *best = block->next;
    return block;
}

static ArenaBlock *take_block(Arena *arena, size_t bytes, bool zeroed) {
    ArenaBlock *block = take_spare(arena, bytes);
    if (block && zeroed)
        memset(items_of(block), 0, bytes);
    size_t whole = sizeof *block + ALIGNMENT + bytes;
    if (!block && (block = zeroed ? calloc(1, whole) : malloc(whole)))
        block->bytes = bytes;
    return block;
}

static void *take(Arena *arena, size_t count, size_t size, bool zeroed) {
    ArenaBlock *block = size == 0 || count <= PTRDIFF_MAX / 2 / size ? take_block(arena, count * size, zeroed) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    /* Taking fresh memory one small page at a time can cost a quarter of a fit. */
    HugePages pages = huge_pages_of(items_of(block), count * size);
    if (pages.count > 0)
        memory_prefer_huge_pages(pages.first, pages.count * HUGE_PAGE);
    block->next = arena->blocks;
    arena->blocks = block;
    return items_of(block);
}

void *arena_array(Arena *arena, size_t count, size_t size) {
    return take(arena, count, size, true);
}

void *arena_buffer(Arena *arena, size_t count, size_t size) {
    return take(arena, count, size, false);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_buffer(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

void *arena_pick(Arena *arena, const void *items, const size_t *picks, size_t count, size_t size) {
    char *picked = items ? arena_buffer(arena, count, size) : NULL;
    for (size_t i = 0; picked && i < count; i++)
        memcpy(picked + i * size, (const char *)items + picks[i] * size, size);
    return picked;
}

char *arena_text(Arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text) + 1, 1);
}

static void release(Arena *arena, const void *items) {
    for (ArenaBlock **link = &arena->blocks; *link; link = &(*link)->next) {
        ArenaBlock *block = *link;
        if (items_of(block) == items) {
            *link = block->next;
            free(block);
            return;
        }
    }
}

void *arena_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t size) {
    if (items && needed <= *capacity)
        return items;
    size_t room = larger_size(needed, 2 * *capacity);
    void *grown = arena_buffer(arena, room, size);
    if (!grown)
        return items;
    if (items) {
        memcpy(grown, items, *capacity * size);
        release(arena, items);
    }
    *capacity = room;
    return grown;
}

static void move_blocks(ArenaBlock **from, ArenaBlock **to) {
    while (*from) {
        ArenaBlock *block = *from;
        *from = block->next;
        block->next = *to;
        *to = block;
    }
}

void arena_recycle(Arena *arena) {
    move_blocks(&arena->blocks, &arena->spares);
}

void arena_adopt(Arena *arena, Arena *other) {
    move_blocks(&other->blocks, &arena->blocks);
    move_blocks(&other->spares, &arena->spares);
    arena->failed |= other->failed;
}

void arena_free(Arena *arena) {
    move_blocks(&arena->spares, &arena->blocks);
    /* The arena may live in one of its own blocks. */
    ArenaBlock *block = arena->blocks;
    *arena = (Arena){0};
    while (block) {
        ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}
