#include "kernel/point_format.h"

#include "data/moments.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A scattered product costs about as much as this many in a tile. */
enum { SPARSE_PRODUCT_COST = 32 };
/* The same in a dot product with one vector. */
enum { SPARSE_DOT_COST = 3 };
/* A vector of products costs less than one that is scattered, so a slot is kept whole if one in so many rows has it. */
enum { COMMON_ONE_IN = 16 };
/* The centre and the density need not be exact, so about this many rows give them. */
enum { SAMPLED_ROWS = 512 };
/* With fewer features the time is in exp, and not in the products. */
enum { LEAST_BYTE_FEATURES = 256 };
/* Below this share of nonzeros a dense copy takes too much memory, however fast it is. */
static const double LEAST_DENSE_SHARE = 0.1;

static void choose_finish(PointFormat *format) {
    const Kernel *kernel = &format->kernel;
    format->factor = kernel_has_gamma(kernel->kind) ? sqrt(kernel->gamma) : 1;
    format->finish = (Finish){FINISH_DOT, kernel->degree, kernel->coef0};
    if (kernel->kind == KERNEL_RBF) {
        format->factor *= sqrt(2 / M_LN2); /* exp(-gamma d^2) = 2^(-(factor d)^2 / 2) */
        format->finish.kind = FINISH_GAUSSIAN;
    } else if (kernel->kind == KERNEL_POLYNOMIAL) {
        format->finish.kind = FINISH_POWER;
    } else if (kernel->kind == KERNEL_SIGMOID) {
        format->finish.kind = FINISH_TANH;
    } else if (kernel->kind == KERNEL_CLOSENESS) {
        format->finish.kind = FINISH_CLOSENESS;
    }
}

static void choose_layout(PointFormat *format, const Moment *moments, size_t rows) {
    double depth = (double)format->features.count, per_row = 0, shared = 0;
    for (size_t slot = 0; slot < format->features.count; slot++) {
        double share = (double)moments[slot].nonzeros / (double)rows;
        per_row += share;
        shared += share * share;
    }
    bool dense =
        depth <= SPARSE_PRODUCT_COST || (SPARSE_PRODUCT_COST * shared >= depth && per_row >= LEAST_DENSE_SHARE * depth);
    format->layout = dense ? LAYOUT_DENSE : LAYOUT_SPARSE;
    format->nonzeros = per_row;
    format->terms = dense ? depth : per_row;
    format->error_growth = 1 + 0.15 * sqrt(format->terms);
}

PointFormat point_format_widened(const PointFormat *format) {
    PointFormat is_double = *format;
    is_double.is_double = true;
    is_double.routines = &format->simd->doubles;
    return is_double;
}

PointFormat point_format_scattered(const PointFormat *format) {
    PointFormat sparse = *format;
    sparse.layout = LAYOUT_SPARSE;
    sparse.n_common = 0;
    return sparse;
}

PointFormat point_format_for_weights(const PointFormat *format) {
    PointFormat wide = point_format_widened(format);
    if (wide.layout == LAYOUT_DENSE && SPARSE_DOT_COST * wide.nonzeros < (double)wide.features.count) {
        wide.layout = LAYOUT_SPARSE;
        wide.terms = wide.nonzeros;
    }
    return wide;
}

/* The format decides, and not the columns, so that a sum has one order whatever it is computed with. */
static bool find_common_slots(PointFormat *format, Arena *arena, const Moment *moments, size_t rows) {
    format->common_places = arena_buffer(arena, format->features.count, sizeof(int32_t));
    for (size_t slot = 0; format->common_places && slot < format->features.count; slot++) {
        bool is_common = moments[slot].nonzeros * COMMON_ONE_IN >= larger_size(rows, SAMPLED_ROWS / 4);
        format->common_places[slot] = is_common ? (int32_t)format->n_common++ : -1;
    }
    return format->common_places != NULL;
}

static bool measure_rows(PointFormat *format, Arena *arena, Arena *scratch, const Row *rows, size_t count) {
    if (!features_of_rows(&format->features, arena, rows, count))
        return false;
    Moment *moments = arena_buffer(scratch, format->features.count, sizeof *moments);
    size_t sampled = smaller_size(count, SAMPLED_ROWS);
    Row *sample = arena_buffer(scratch, sampled, sizeof *sample);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < sampled; i++)
        sample[i] = rows[i * count / sampled];
    moments_measure(moments, &format->features, sample, sampled);
    choose_layout(format, moments, sampled);
    if (format->layout == LAYOUT_SPARSE)
        return find_common_slots(format, arena, moments, sampled);
    if (format->features.count >= LEAST_BYTE_FEATURES && format->features.count <= MOST_BYTE_FEATURES)
        format->byte_routines = simd_bytes(format->simd);
    format->centre = arena_array(arena, format->features.count, sizeof *format->centre);
    if (format->centre && kernel_is_radial(format->kernel.kind))
        for (size_t slot = 0; slot < format->features.count; slot++)
            format->centre[slot] = moments[slot].mean;
    for (size_t slot = 0; slot < format->features.count; slot++)
        format->variance += moments[slot].squares / (double)sampled;
    return format->centre != NULL;
}

const Simd *simd_for(Run *run) {
    const Simd *simd = simd_chosen();
    if (!simd)
        run_record(run, ACCGEN_ERR_ARGUMENT, "ACCGEN_SIMD=%s cannot run here; this CPU's best is %s",
                   getenv("ACCGEN_SIMD"), simd_available(0)->name);
    return simd;
}

bool point_format_fit(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count,
                      PointFormat *format) {
    *format = (PointFormat){.kernel = *kernel, .layout = LAYOUT_PLAIN, .error_growth = 1, .simd = simd_for(run)};
    if (!format->simd)
        return false;
    format->routines = &format->simd->floats;
    choose_finish(format);
    if (kernel->kind == KERNEL_PRECOMPUTED) {
        *format = point_format_widened(format);
        return true;
    }
    Arena scratch = {0};
    bool measured = measure_rows(format, arena, &scratch, rows, count);
    arena_free(&scratch);
    return measured || run_out_of_memory(run);
}

void point_format_keep_zeros(PointFormat *format) {
    for (size_t slot = 0; format->layout == LAYOUT_DENSE && slot < format->features.count; slot++)
        if (format->centre[slot] * format->centre[slot] < format->variance / (double)(2 * format->features.count))
            format->centre[slot] = 0;
}

static double largest_held(const PointFormat *format) {
    return format->is_double ? 1e300 : 1e20;
}

bool point_format_holds(const PointFormat *format, double length) {
    double dot = length * length, value = dot;
    if (format->finish.kind == FINISH_POWER)
        value = pow(dot + fabs(format->finish.offset), format->finish.degree);
    bool too_small = !format->is_double && format->finish.kind != FINISH_GAUSSIAN && value < 1e-20;
    return dot < largest_held(format) && value < largest_held(format) && !too_small;
}

double point_format_rounding(const PointFormat *format, double length, double other_length) {
    if (!(length * length < largest_held(format) && other_length * other_length < largest_held(format)))
        return INFINITY;
    double unit = format->is_double ? DBL_EPSILON / 2 : (double)FLT_EPSILON / 2;
    double growth = format->error_growth;
    double dot = length * other_length, shorter = length < other_length ? length : other_length;
    switch (format->finish.kind) {
    case FINISH_POWER:
        return unit * growth * format->finish.degree * pow(dot + fabs(format->finish.offset), format->finish.degree);
    case FINISH_GAUSSIAN: /* the value vanishes unless the lengths are alike */
        return unit * (1 + M_LN2 * growth * shorter * shorter);
    case FINISH_TANH:
        return unit * (1 + growth * dot);
    default:
        return unit * growth * dot;
    }
}

double summed_rounding(double squares, double sizes) {
    return sqrt(fabs(squares)) + 0.01 * sizes;
}
