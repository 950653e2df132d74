/* Finds rows that have the same values as an earlier one. */
#ifndef ACCGEN_DATA_ROW_SET_H
#define ACCGEN_DATA_ROW_SET_H

#include "data/rows.h"

typedef struct {
    size_t size;
    const Row **slots;
    uint64_t *hashes;
} RowSet;

RowSet row_set_new(Arena *arena, size_t most_rows);

/* Borrows the row. False if an equal one is there under the same tag. */
bool row_set_add(RowSet *set, const Row *row, size_t tag);

/* The equal row that was added, or NULL. */
const Row *row_set_find(const RowSet *set, const Row *row, size_t tag);

static inline bool row_set_has(const RowSet *set, const Row *row, size_t tag) {
    return row_set_find(set, row, tag) != NULL;
}

#endif
