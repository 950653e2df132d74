/* Each feature's mean and spread over some rows. An absent entry counts as 0. */
#ifndef ACCGEN_DATA_MOMENTS_H
#define ACCGEN_DATA_MOMENTS_H

#include "data/features.h"

typedef struct {
    double mean;
    double squares; /* sum of (x - mean)^2; exactly 0 for a constant feature */
    double origin;  /* the first nonzero value: sums are taken about it, so that a large offset costs no digits */
    size_t nonzeros;
} Moment;

/* Fills one moment per slot. Features without a slot are ignored. */
void moments_measure(Moment *moments, const Features *features, const Row *rows, size_t count);

/* The same for the features that occur in the rows. NULL if memory fails. */
Moment *moments_of_rows(Arena *arena, Features *features, const Row *rows, size_t count);

/* The sum of the features' variances. */
double total_variance(Arena *arena, const Row *rows, size_t count);

typedef struct {
    double least, greatest;
} Extent;

/* One extent per slot, or NULL if memory fails. */
Extent *extents_measure(Arena *arena, const Features *features, const Row *rows, size_t count);

#endif
