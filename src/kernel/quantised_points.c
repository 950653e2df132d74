#include "kernel/quantised_points.h"

#include <math.h>

enum { POINTS_PER_TASK = 128 };
/* Up to this squared length of a point's error, the kernel's own error is linear in it. */
static const double MOST_SQUARED_ERROR = 0.05;
/* In units of the bounds below, which real errors stay well under. */
static const double SAFETY = 4;

bool quantised_points_suit(const PointFormat *format) {
    return format->byte_routines && !format->is_double && format->finish.kind == FINISH_GAUSSIAN;
}

typedef struct {
    const Points *exact;
    Points *quantised;
    uint32_t seed;
} Rounding;

static void round_some(void *context, size_t task) {
    const Rounding *rounding = context;
    const Points *exact = rounding->exact;
    Points *quantised = rounding->quantised;
    size_t end = smaller_size(exact->count, (task + 1) * POINTS_PER_TASK);
    for (size_t point = task * POINTS_PER_TASK; point < end; point++) {
        double squared = quantised->format.byte_routines->round(dense_point(exact, point), exact->format.features.count,
                                                                rounding->seed + (uint32_t)point,
                                                                (void *)dense_point(quantised, point));
        quantised->h[point] = -(squared + exact->outside[point]) / 2;
    }
}

bool quantised_points_of(Run *run, Arena *arena, const Points *exact, uint32_t seed, Points *quantised) {
    *quantised = *exact;
    quantised->format.is_quantised = true;
    size_t point_bytes = point_depth(&quantised->format) * sizeof(float);
    quantised->values = arena_buffer(arena, exact->count + 1, point_bytes); /* as packing reads ahead */
    quantised->h = arena_buffer(arena, exact->count, sizeof *quantised->h);
    return run_granted(run, arena) &&
           run_tasks(run, divide_up(exact->count, POINTS_PER_TASK), round_some, &(Rounding){exact, quantised, seed});
}

double quantised_spread(const Points *quantised, size_t point) {
    double spread = (double)byte_trailer(dense_point(quantised, point), point_depth(&quantised->format)).step / 2;
    return spread * spread * (double)quantised->format.features.count <= MOST_SQUARED_ERROR ? spread : (double)INFINITY;
}

/* K = 2^(-d^2 / 2) has a slope of sqrt(ln 2 / e) at most, which bounds what each vector's error does. The point's own
 * error meets the function's slope, which is at most |w| sqrt(ln 2). */
double quantised_error_bound(QuantisedSum sum, double spread) {
    return isinf(spread) ? spread
                         : SAFETY * sqrt(M_LN2 * (fabs(sum.squares) / M_E + fabs(sum.squared_norm) * spread * spread));
}
