/* Rows converted to a format, one after another. */
#ifndef ACCGEN_KERNEL_POINTS_H
#define ACCGEN_KERNEL_POINTS_H

#include "kernel/point_format.h"
#include "kernel/ramp_table.h"

#include <math.h>

/* Every pair of some points' dot product, as floats, in a format with this factor. */
typedef struct {
    void *const *lines; /* or NULL */
    double factor;
} Products;

typedef struct {
    PointFormat format;
    size_t count;
    const Row *rows; /* borrowed; the plain layout needs nothing else */
    void *values;    /* reals. Dense: one per slot and point. Sparse: point p has starts[p] to starts[p + 1] - 1. */
    size_t *starts;
    int32_t *slots;
    double *h;       /* -|point|^2 / 2, including features that the format has no slot for */
    double *outside; /* the squared length of those features */
    double longest;
    Nonzeros *nonzeros; /* per dense point, if they have been listed */
    Products products;  /* of these points among themselves, if they are at hand */
} Points;

/* The rows need not be those that the format was fitted to. */
bool points_pack(Run *run, Arena *arena, const PointFormat *format, const Row *rows, size_t count, Points *points);
/* The same, in doubles if floats cannot hold them, and in the plain layout if even those would cancel. */
bool points_pack_safely(Run *run, Arena *arena, const PointFormat *format, const Row *rows, size_t count,
                        Points *points);

/* Gives zeros unless the scaling has ramps and the format is dense. False if memory fails. */
bool points_ramp_table(Arena *arena, const PointFormat *format, const Scaling *scaling, RampTable *table);

/* The same as scaling_apply and points_pack, by that table, on this thread. It does not find the longest. */
bool points_pack_ramps(Run *run, Arena *arena, const PointFormat *format, const RampTable *table, const Row *rows,
                       size_t count, Points *points);

/* Points that have no features outside their format, with each slot times its factor. Not in the plain layout. */
bool points_rescale(Run *run, Arena *arena, const Points *points, const double *factors, Points *rescaled);

/* Fits a format that keeps zeros to the rows, packs them safely, and lists their nonzeros. */
bool points_pack_listed(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count, Points *points);

/* Lists dense points' nonzeros, if those are so few that the block kernel gains by it. False if memory fails. */
bool points_list_nonzeros(Arena *arena, Points *points);

static inline double point_length(const Points *points, size_t point) {
    return sqrt(-2 * points->h[point]);
}

static inline const void *dense_point(const Points *points, size_t point) {
    return (const char *)points->values + point * point_depth(&points->format) * points->format.routines->real_size;
}

#endif
