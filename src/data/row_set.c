#include "data/row_set.h"

#include "base/random.h"

#include <string.h>

RowSet row_set_new(Arena *arena, size_t most_rows) {
    size_t size = 2 * most_rows + 1;
    return (RowSet){size, arena_array(arena, size, sizeof(const Row *)), arena_buffer(arena, size, sizeof(uint64_t))};
}

static uint64_t hash_of(const Row *row) {
    uint64_t hash = 0;
    for (size_t entry = 0; entry < row->count; entry++) {
        double value = row_value(row, entry);
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        if (value != 0)
            hash = random_next(&(Random){hash ^ bits}) + (uint64_t)row_index(row, entry);
    }
    return hash;
}

static uint64_t tagged_hash(const Row *row, size_t tag) {
    return random_next(&(Random){hash_of(row) + tag});
}

/* Where an equal row is, or else where it would go. */
static size_t find_slot(const RowSet *set, const Row *row, uint64_t hash) {
    size_t slot = hash % set->size;
    while (set->slots[slot] && (set->hashes[slot] != hash || row_squared_distance(set->slots[slot], row) != 0))
        slot = (slot + 1) % set->size;
    return slot;
}

bool row_set_add(RowSet *set, const Row *row, size_t tag) {
    uint64_t hash = tagged_hash(row, tag);
    size_t slot = find_slot(set, row, hash);
    if (set->slots[slot])
        return false;
    set->slots[slot] = row;
    set->hashes[slot] = hash;
    return true;
}

const Row *row_set_find(const RowSet *set, const Row *row, size_t tag) {
    return set->slots[find_slot(set, row, tagged_hash(row, tag))];
}
