/* A row is a view of values that something else owns. So folds, classes and joined sets are arrays of views, and a
 * caller's array is used where it lies. */
#ifndef ACCGEN_DATA_ROWS_H
#define ACCGEN_DATA_ROWS_H

#include "base/arena.h"

#include <stdint.h>

enum { MOST_COUNTED_MEMBERS = (1 << 14) - 1 };

/* What a row is, if not just one labelled row of someone's data. This follows it into later models. */
typedef struct {
    unsigned short is_guess : 1;   /* its class came from a model, and not from a label */
    unsigned short is_weights : 1; /* of a linear function */
    unsigned short members : 14;   /* the rows that it is the mean of, or 0 */
} RowNature;

typedef struct {
    const void *values;
    const int32_t *indices; /* rising; NULL stands for 0, 1, 2 ... */
    ptrdiff_t stride;       /* between values, in elements */
    uint32_t count;
    uint8_t base; /* added to each index to give LIBSVM's */
    bool is_float32;
    RowNature nature;
} Row;

static inline double row_value(const Row *row, size_t entry) {
    ptrdiff_t at = (ptrdiff_t)entry * row->stride;
    return row->is_float32 ? (double)((const float *)row->values)[at] : ((const double *)row->values)[at];
}

static inline int32_t row_index(const Row *row, size_t entry) {
    return (row->indices ? row->indices[entry] : (int32_t)entry) + row->base;
}

static inline bool row_is_raw(const Row *row) {
    return !row->nature.is_weights && row->nature.members == 0;
}

static inline Row sparse_row(const double *values, const int32_t *indices, size_t count) {
    return (Row){.values = values, .indices = indices, .stride = 1, .count = (uint32_t)count};
}

/* The value at a LIBSVM index; 0 if it is absent. */
double row_lookup(const Row *row, int32_t index);
size_t row_nonzeros(const Row *row);

/* Goes through the indices that either of two rows has. Starts as {a, b}. */
typedef struct {
    const Row *a, *b;
    size_t next_a, next_b;
    int32_t index;
    double in_a, in_b;
} RowPair;

static inline bool row_pair_next(RowPair *pair) {
    int64_t a = pair->next_a < pair->a->count ? row_index(pair->a, pair->next_a) : INT64_MAX;
    int64_t b = pair->next_b < pair->b->count ? row_index(pair->b, pair->next_b) : INT64_MAX;
    if (a == INT64_MAX && b == INT64_MAX)
        return false;
    pair->index = (int32_t)(a < b ? a : b);
    pair->in_a = a <= b ? row_value(pair->a, pair->next_a++) : 0;
    pair->in_b = b <= a ? row_value(pair->b, pair->next_b++) : 0;
    return true;
}

/* Plain sums in double, in the order of the indices. */
double row_dot(const Row *a, const Row *b);
double row_squared_distance(const Row *a, const Row *b);

/* Fills rows one after another, and leaves out zeros. */
typedef struct {
    double *values;
    int32_t *indices;
    size_t count; /* in the row being written */
} RowWriter;

/* With room for `entries` in all rows together. */
RowWriter row_writer(Arena *arena, size_t entries);

static inline void row_put(RowWriter *writer, int32_t index, double value) {
    if (value != 0) {
        writer->indices[writer->count] = index;
        writer->values[writer->count++] = value;
    }
}

Row row_finish(RowWriter *writer);

/* How many values the rows store. */
size_t rows_entries(const Row *rows, size_t count);

/* The listed rows. NULL for NULL, or if memory fails. */
Row *rows_pick(Arena *arena, const Row *rows, const size_t *picks, size_t count);

/* Copies of dense rows that lie together and leave out zeros; sparse ones stay as they are. NULL if memory fails. */
const Row *rows_without_zeros(Arena *arena, const Row *rows, size_t count);

/* Makes the rows views of copies that `arena` owns. */
bool rows_take_copies(Arena *arena, Row *rows, size_t count);

#endif
