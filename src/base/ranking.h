/* An order that does not depend on the sort: higher keys first, and lower indices on a tie. */
#ifndef ACCGEN_BASE_RANKING_H
#define ACCGEN_BASE_RANKING_H

#include <stdlib.h>

typedef struct {
    double key;
    size_t index;
} Ranked;

static inline int higher_first(const void *a, const void *b) {
    const Ranked *left = a, *right = b;
    if (left->key != right->key)
        return left->key < right->key ? 1 : -1;
    return (left->index > right->index) - (left->index < right->index);
}

static inline void ranking_sort(Ranked *items, size_t count) {
    qsort(items, count, sizeof *items, higher_first);
}

/* Puts at `place` the item that sorting would, with the higher ones before it in any order. Takes linear time. */
void ranking_select(Ranked *items, size_t count, size_t place);

#endif
