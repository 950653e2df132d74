#include "kernel/point_format.h"

#include "data/moments.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A scattered product costs about as much as this many in a tile. */
enum { SPARSE_PRODUCT_COST = 32 };
/* The centre and the density need not be exact, so about this many rows give them. */
enum { SAMPLED_ROWS = 512 };
/* Below this share of nonzeros a dense copy takes too much memory, however fast it is. */
static const double LEAST_DENSE_SHARE = 0.1;

static void choose_finish(Frame *frame) {
    const Kernel *kernel = &frame->kernel;
    frame->factor = kernel_has_gamma(kernel->kind) ? sqrt(kernel->gamma) : 1;
    frame->finish = (Finish){FINISH_DOT, kernel->degree, kernel->coef0};
    if (kernel->kind == KERNEL_RBF) {
        frame->factor *= sqrt(2 / M_LN2); /* exp(-gamma d^2) = 2^(-(factor d)^2 / 2) */
        frame->finish.kind = FINISH_GAUSSIAN;
    } else if (kernel->kind == KERNEL_POLYNOMIAL) {
        frame->finish.kind = FINISH_POWER;
    } else if (kernel->kind == KERNEL_SIGMOID) {
        frame->finish.kind = FINISH_TANH;
    } else if (kernel->kind == KERNEL_CLOSENESS) {
        frame->finish.kind = FINISH_CLOSENESS;
    }
}

static void choose_layout(Frame *frame, const Moment *moments, size_t rows) {
    double depth = (double)frame->features.count, per_row = 0, shared = 0;
    for (size_t slot = 0; slot < frame->features.count; slot++) {
        double share = (double)moments[slot].nonzeros / (double)rows;
        per_row += share;
        shared += share * share;
    }
    bool dense =
        depth <= SPARSE_PRODUCT_COST || (SPARSE_PRODUCT_COST * shared >= depth && per_row >= LEAST_DENSE_SHARE * depth);
    frame->layout = dense ? LAYOUT_DENSE : LAYOUT_SPARSE;
    frame->terms = dense ? depth : per_row;
}

Frame frame_widened(const Frame *frame) {
    Frame wide = *frame;
    wide.wide = true;
    wide.routines = &frame->simd->wide;
    return wide;
}

static bool measure_rows(Frame *frame, Arena *arena, Arena *scratch, const Row *rows, size_t count) {
    if (!features_of_rows(&frame->features, arena, rows, count))
        return false;
    Moment *moments = arena_buffer(scratch, frame->features.count, sizeof *moments);
    size_t sampled = smaller_size(count, SAMPLED_ROWS);
    Row *sample = arena_buffer(scratch, sampled, sizeof *sample);
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < sampled; i++)
        sample[i] = rows[i * count / sampled];
    moments_measure(moments, &frame->features, sample, sampled);
    choose_layout(frame, moments, sampled);
    if (frame->layout == LAYOUT_SPARSE)
        return true;
    frame->centre = arena_array(arena, frame->features.count, sizeof *frame->centre);
    if (frame->centre && kernel_is_radial(frame->kernel.kind))
        for (size_t slot = 0; slot < frame->features.count; slot++)
            frame->centre[slot] = moments[slot].mean;
    return frame->centre != NULL;
}

bool frame_fit(Run *run, Arena *arena, const Kernel *kernel, const Row *rows, size_t count, Frame *frame) {
    *frame = (Frame){.kernel = *kernel, .layout = LAYOUT_PLAIN, .simd = simd_chosen()};
    if (!frame->simd)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "ACCGEN_SIMD=%s cannot run here; this CPU's best is %s",
                        getenv("ACCGEN_SIMD"), simd_available(0)->name);
    frame->routines = &frame->simd->narrow;
    choose_finish(frame);
    if (kernel->kind == KERNEL_PRECOMPUTED) {
        *frame = frame_widened(frame);
        return true;
    }
    Arena scratch = {0};
    bool measured = measure_rows(frame, arena, &scratch, rows, count);
    arena_free(&scratch);
    return measured || run_out_of_memory(run);
}

static double largest_held(const Frame *frame) {
    return frame->wide ? 1e300 : 1e20;
}

bool frame_holds(const Frame *frame, double length) {
    double dot = length * length, value = dot;
    if (frame->finish.kind == FINISH_POWER)
        value = pow(dot + fabs(frame->finish.offset), frame->finish.degree);
    bool too_small = !frame->wide && frame->finish.kind != FINISH_GAUSSIAN && value < 1e-20;
    return dot < largest_held(frame) && value < largest_held(frame) && !too_small;
}

double frame_rounding(const Frame *frame, double length, double other_length) {
    if (!(length * length < largest_held(frame) && other_length * other_length < largest_held(frame)))
        return INFINITY;
    double unit = frame->wide ? DBL_EPSILON / 2 : (double)FLT_EPSILON / 2;
    double growth = 1 + 0.15 * sqrt(frame->terms); /* of a running sum's error, relative to |x| |z| */
    double dot = length * other_length, shorter = fmin(length, other_length);
    switch (frame->finish.kind) {
    case FINISH_POWER:
        return unit * growth * frame->finish.degree * pow(dot + fabs(frame->finish.offset), frame->finish.degree);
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
