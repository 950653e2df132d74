/* What the parts of the last step share. */
#ifndef ACCGEN_BLEND_BLENDING_H
#define ACCGEN_BLEND_BLENDING_H

#include "fit/plan.h"

/* What a source has brought into the model. All 0 for one that was skipped. */
typedef struct {
    size_t count;
    const Row *rows;        /* its vectors, less weights */
    Row holders;            /* per feature: how many of its rows are known to have it */
    const Scaling *scaling; /* NULL unless it is blended as far as the model must be */
} Contribution;

typedef struct {
    const Plan *plan;
    const Contribution *sources; /* one for each of the model's */
    size_t least;                /* rows in a mean; below 2, rows may stay */
    size_t most_vectors;
    size_t n_sampled; /* 0, or only this many of the data's first rows are a fair sample */
} Blending;

/* Rows, class by class. */
typedef struct {
    Classes classes;
    Row *rows;
} ClassRows;

static inline size_t class_rows_count(const ClassRows *rows) {
    return rows->classes.starts[rows->classes.count];
}

/* With no rows so far, and room for `most`. */
static inline ClassRows class_rows_new(Arena *arena, size_t n_classes, size_t most) {
    return (ClassRows){{n_classes, NULL, arena_array(arena, n_classes + 1, sizeof(size_t))},
                       arena_buffer(arena, most, sizeof(Row))};
}

#endif
