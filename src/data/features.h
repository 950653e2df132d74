/* Numbers the features that occur 0, 1, 2 ... so that memory follows the data and not its largest index. */
#ifndef ACCGEN_DATA_FEATURES_H
#define ACCGEN_DATA_FEATURES_H

#include "data/rows.h"

typedef struct {
    size_t count;
    int32_t *indices; /* per slot, rising */
    int32_t *slots;   /* per index below table_size, or NULL where such a table would outweigh the data */
    size_t table_size;
} Features;

/* The features that are nonzero in any of the rows. */
bool features_of_rows(Features *features, Arena *arena, const Row *rows, size_t count);
/* Borrows rising indices. */
bool features_of_indices(Features *features, Arena *arena, int32_t *indices, size_t count);

/* Copies of the rows with only these features. NULL if memory fails. */
const Row *features_restrict(const Features *features, Arena *arena, const Row *rows, size_t count);

int32_t features_search(const Features *features, int32_t index);

/* -1 for a feature that does not occur. */
static inline int32_t features_slot(const Features *features, int32_t index) {
    if (!features->slots)
        return features_search(features, index);
    return (size_t)index < features->table_size ? features->slots[index] : -1;
}

/* With a number per slot. The row's features that have no slot are passed over. */
void features_add_row(const Features *features, const Row *row, double factor, double *sums);
double features_dot_row(const Features *features, const Row *row, const double *numbers);

/* For qsort and bsearch. */
int compare_int32(const void *a, const void *b);

#endif
