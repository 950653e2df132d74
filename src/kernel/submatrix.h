/* A square part of the kernel matrix: the rows of two classes, or some of another submatrix's. A value has the same
 * bits whether it is computed, found in the cache or picked from a larger submatrix's line. */
#ifndef ACCGEN_KERNEL_SUBMATRIX_H
#define ACCGEN_KERNEL_SUBMATRIX_H

#include "kernel/matrix.h"

typedef struct {
    const Columns *columns;
    size_t key;
    size_t start; /* the position of its first column */
} SubmatrixPart;

typedef struct Submatrix {
    Arena arena, packing;
    KernelMatrix *matrix;
    const Points *points;
    size_t count;
    size_t *point_at; /* per position */
    Columns listed;   /* if it is not a pair's */
    bool has_own_key; /* in the cache, where its lines go when it does */
    size_t n_parts;
    SubmatrixPart parts[2];
    const struct Submatrix *parent;
    const size_t *in_parent; /* per position */
} Submatrix;

/* submatrix_close must follow each of these, even if it fails. Lists of positions always rise.
 * The second class may be empty, or be the first again. */
bool submatrix_of_pair(Run *run, Submatrix *submatrix, KernelMatrix *matrix, size_t first_class, size_t second_class,
                       bool is_double);
bool submatrix_of_some(Run *run, Submatrix *submatrix, const Submatrix *parent, const size_t *positions, size_t count);
/* Listed points, in any of the matrix's precisions. */
bool submatrix_of_points(Run *run, Submatrix *submatrix, KernelMatrix *matrix, Selection members);
void submatrix_close(Submatrix *submatrix);

/* submatrix_combine needs a list's columns packed. Unpacking gives their memory back until the next packing. */
bool submatrix_pack(Run *run, Submatrix *submatrix);
void submatrix_unpack(Submatrix *submatrix);

/* Quantised values cost less to compute again than to keep. */
static inline bool submatrix_is_cached(const Submatrix *submatrix) {
    return submatrix->matrix->caches && !submatrix->points->format.is_quantised;
}

/* out[r][c] = K(positions[r], positions[c]) as reals. Each row has room for a multiple of MAX_LANES. */
bool submatrix_gram(Run *run, const Submatrix *submatrix, const size_t *positions, size_t count, void *const *out);

/* sums[j] += weights[r] K(positions[r], j) for every position j, in the order of r. */
bool submatrix_combine(Run *run, const Submatrix *submatrix, const size_t *positions, const double *weights,
                       size_t count, double *sums);

#endif
