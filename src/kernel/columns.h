/* Points arranged as the columns of a block of kernel values. Training, prediction and neighbour search all get their
 * kernel values here. */
#ifndef ACCGEN_KERNEL_COLUMNS_H
#define ACCGEN_KERNEL_COLUMNS_H

#include "kernel/lines.h"
#include "kernel/points.h"

/* What finishing one kernel value costs, in products. */
enum { FINISH_WORK = 24 };

/* Some of the points: those listed, or `count` in a run from `first`. */
typedef struct {
    const Points *points;
    const size_t *list;
    size_t first, count;
} Selection;

static inline size_t selected(const Selection *selection, size_t i) {
    return selection->list ? selection->list[i] : selection->first + i;
}

static inline Selection selection_part(Selection whole, size_t first, size_t count) {
    return (Selection){whole.points, whole.list ? whole.list + first : NULL, whole.first + first, count};
}

typedef struct {
    Selection members;
    void *h;      /* reals */
    void *panels; /* reals, in the dense layout */
    SparseColumns sparse;
} Columns;

/* Borrows the selection's list. */
bool columns_pack(Run *run, Arena *arena, Selection members, Columns *columns);

/* The bytes that a row of values against these columns needs, padding included. */
size_t columns_row_bytes(const Columns *columns);

/* Makes room for `count` such rows. */
bool columns_lines(Arena *arena, const Columns *columns, size_t count, void **lines);

/* out[r] gets the kernel values of row r against every column, as reals. Both sides must have the same format,
 * and be of the same points if the columns' points have products. */
bool columns_compute(Run *run, const Columns *columns, Selection rows, void *const *out);

/* The same for the columns' own points as rows, at half the work. */
bool columns_compute_square(Run *run, const Columns *columns, void *const *out);

/* That square in floats, whatever the points' reals are. */
bool columns_square_in_floats(Run *run, Arena *arena, const Columns *columns, Reals *square);

/* One row of that square, on this thread. Dense layout only. */
void columns_compute_row(const Columns *columns, size_t row, void *out);

/* Its diagonal, to within rounding. Dense layout only. */
void columns_compute_diagonal(const Columns *columns, void *out);

/* sums[j] += weights[r] K(row r, column j), without keeping the values. Dense layout only. */
bool columns_combine(Run *run, const Columns *columns, Selection rows, const double *weights, double *sums);

/* The same sum, to the bit, from rows that columns_compute filled. The columns need not be packed. */
bool columns_accumulate(Run *run, const Columns *columns, void *const *rows, const double *weights, size_t n_rows,
                        double *sums);

/* sums[r] += weights[v] K(row r, vector v). The vectors are packed as columns, and the rows, which may be many more,
 * are read where they lie. Not in the plain layout. */
bool kernel_sums(Run *run, Selection vectors, const double *weights, Selection rows, double *sums);

#endif
