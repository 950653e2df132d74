/* How rows are laid out for the block kernel: which features, dense or sparse, centred or not, float or double. */
#ifndef ACCGEN_KERNEL_POINT_FORMAT_H
#define ACCGEN_KERNEL_POINT_FORMAT_H

#include "base/run.h"
#include "data/features.h"
#include "kernel/kernel.h"
#include "kernel/simd/simd.h"

/* The plain layout packs nothing, and takes each value from kernel_value. */
typedef enum { LAYOUT_DENSE, LAYOUT_SPARSE, LAYOUT_PLAIN } Layout;

/* A row x becomes the point `factor` (x - centre). The factor carries gamma, so `finish` needs none. */
typedef struct {
    Kernel kernel;
    Layout layout;
    Features features;
    double *centre;         /* per slot, in the dense layout; zeros unless the kernel is radial */
    int32_t *common_places; /* per slot, in the sparse layout: its number among those that many rows have, or -1 */
    size_t n_common;        /* if that is 0, there are no places */
    double factor;
    double variance;     /* of the rows, in the dense layout */
    double nonzeros;     /* in a typical row */
    double terms;        /* in a typical dot product */
    double error_growth; /* of that product's running sum, relative to |x| |z| */
    Finish finish;
    const Simd *simd;
    bool is_double;
    const Routines *routines;
    const ByteRoutines *byte_routines; /* NULL unless the CPU has them, and the rows are wide enough to gain */
    bool is_quantised;                 /* the points are rounded to bytes */
} PointFormat;

/* The reals, or words, that a dense point takes. */
static inline size_t point_depth(const PointFormat *format) {
    return format->is_quantised ? byte_depth(format->features.count) : format->features.count;
}

/* The vector path, or NULL and a failure if the one that was asked for cannot run. */
const Simd *simd_for(Run *run);

/* Fits the format to the rows. It starts narrow, unless the kernel is precomputed. */
bool point_format_fit(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count, PointFormat *format);
/* Leaves those features uncentred whose means add little to a point's length. Products can pass over their zeros. */
void point_format_keep_zeros(PointFormat *format);
PointFormat point_format_widened(const PointFormat *format);
/* In the sparse layout, with no slot kept whole. */
PointFormat point_format_scattered(const PointFormat *format);
/* In double, and in the layout that suits products with one vector. */
PointFormat point_format_for_weights(const PointFormat *format);

/* Whether points up to this length give kernel values that the format's reals can hold, with room to spare. */
bool point_format_holds(const PointFormat *format, double length);

/* The likely rounding error of a kernel value between points of these lengths; infinite if either is too long. */
double point_format_rounding(const PointFormat *format, double length, double other_length);

/* The likely error of a sum of terms whose own errors e have these sums of e^2 and |e|. They add like a random walk,
 * but for a small part in step, as repeated rows make the same error. */
double summed_rounding(double squares, double sizes);

static inline int32_t common_place(const PointFormat *format, int32_t slot) {
    return format->n_common ? format->common_places[slot] : -1;
}

#endif
