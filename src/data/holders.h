/* How many rows stand behind each feature. One that few rows set apart would show their values in any figure on it. */
#ifndef ACCGEN_DATA_HOLDERS_H
#define ACCGEN_DATA_HOLDERS_H

#include "data/features.h"
#include "data/schema.h"

typedef struct {
    Features features;
    double *usual; /* per slot: the value that over half of the rows have, or else 0 */
    /* Per slot: the rows that are in a category, or that lack the usual value. Infinite if no value is usual. A mean
     * counts for all its rows. */
    double *counts;
} Holders;

/* Fills the arrays for holders->features. `schema` may be NULL. False if memory fails. */
bool holders_count(Arena *arena, const Schema *schema, const Row *rows, size_t count, Holders *holders);

#endif
