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

bool row_set_add(RowSet *set, const Row *row, size_t tag) {
    uint64_t hash = random_next(&(Random){hash_of(row) + tag});
    size_t slot = hash % set->size;
    for (; set->slots[slot]; slot = (slot + 1) % set->size)
        if (set->hashes[slot] == hash && row_squared_distance(set->slots[slot], row) == 0)
            return false;
    set->slots[slot] = row;
    set->hashes[slot] = hash;
    return true;
}
