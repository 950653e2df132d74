/* Whether rows lie outside what a model knows. A part of its training rows, such as one season, differs from the whole
 * in many ways. But if it is a quarter of them, no kind of row is over four times as common in it. */
#ifndef ACCGEN_REPORT_OUTSIDE_H
#define ACCGEN_REPORT_OUTSIDE_H

#include "predict/drift.h"

/* A change in one of a table's columns that its features do not show as such. */
typedef struct {
    const Field *field;
    bool is_of_gaps;    /* or else of unseen categories */
    double before, now; /* shares of the rows */
    bool is_outside;
} CellChange;

typedef struct {
    size_t n_changes;
    CellChange *changes;
    double extreme_share; /* of rows with a value that is many times too large */
    double beyond_share;  /* of rows beyond the range of one feature: the one with most */
    int32_t extreme_index, beyond_index;
    bool has_extremes, is_beyond, is_far, is_displaced, has_new_cells, has_novel_rows;
} Outside;

/* `rows` are in the model's columns. `read` is the table that they came from, or NULL. */
bool outside_measure(Run *run, Arena *arena, const Model *model, const Dataset *rows, const Schema *read,
                     const Drift *drift, Outside *outside);

static inline bool is_outside(const Outside *outside) {
    return outside->has_extremes || outside->is_beyond || outside->is_far || outside->is_displaced ||
           outside->has_new_cells || outside->has_novel_rows;
}

#endif
