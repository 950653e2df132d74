/* The kernel matrix of a training set, computed on demand. Its columns are packed class by class, so a row's values
 * against a class serve all of that row's pairs, folds and values of C. Threads may share it. */
#ifndef ACCGEN_KERNEL_MATRIX_H
#define ACCGEN_KERNEL_MATRIX_H

#include "data/classes.h"
#include "kernel/cache.h"
#include "kernel/columns.h"

/* The rows in one precision. */
typedef struct {
    Points points;
    Columns *by_class; /* NULL until packed */
    size_t *keys;      /* per class, in the cache */
} Packing;

typedef struct {
    Arena arena;
    const Classes *classes;
    Packing first, doubles;
    Points quantised, linear;
    bool has_quantised;
    bool is_linear; /* and then nothing is packed until it is asked for */
    Cache cache;
    bool caches;    /* with few features, computing a value again is faster than fetching it from memory */
    bool is_reused; /* by other pairs, folds or settings */
    pthread_mutex_t packing_lock;
} KernelMatrix;

/* Borrows the rows, their classes and their products, which may be NULL. matrix_close must follow even if this fails.
 */
bool matrix_open(Run *run, KernelMatrix *matrix, const Kernel *kernel, const Row *rows, const Classes *classes,
                 const Products *products, double cache_megabytes);
void matrix_close(KernelMatrix *matrix);

bool matrix_suits_screening(const KernelMatrix *matrix);

/* These pack the rows when they are first asked for, and give NULL on failure. */
const Points *matrix_quantised_points(Run *run, KernelMatrix *matrix);
/* In double, for products with a vector of weights. */
const Points *matrix_linear_points(Run *run, KernelMatrix *matrix);
/* Floats, unless `is_double` or the values need doubles. */
const Packing *matrix_packing(Run *run, KernelMatrix *matrix, bool is_double);

#endif
