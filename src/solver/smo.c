#include "solver/smo.h"

#include <math.h>

static const double LEAST_CURVATURE = 1e-12;

bool smo_open(Smo *smo, Arena *arena, const PointFormat *format, size_t capacity) {
    size_t bytes = round_up(capacity, MAX_LANES) * format->routines->real_size;
    size_t stride = bytes | 64; /* an odd number of cache lines, so that a tile's rows do not evict each other */
    char *room = arena_buffer(arena, capacity + 4, stride);
    *smo = (Smo){.routines = format->routines, .wide = format->wide};
    smo->gram = arena_buffer(arena, capacity, sizeof(void *));
    if (arena->failed)
        return false;
    for (size_t r = 0; r < capacity; r++, room += stride)
        smo->gram[r] = room;
    smo->slope = room;
    smo->rise_bar = room + stride;
    smo->fall_bar = room + 2 * stride;
    smo->diagonal = room + 3 * stride;
    return true;
}

static void set_bars(const Smo *smo, const Variables *variables, size_t i) {
    bool real = i < variables->count;
    real_set(smo->rise_bar, i, real && can_rise(variables, i) ? 0 : -INFINITY, smo->wide);
    real_set(smo->fall_bar, i, real && can_fall(variables, i) ? 0 : INFINITY, smo->wide);
}

static SmoLanes load_lanes(const Smo *smo, const Variables *variables) {
    /* Only differences of slopes matter, and floats hold those best near 0. */
    Violation violation = variables_violation(variables);
    double middle = isfinite(violation.top + violation.bottom) ? (violation.top + violation.bottom) / 2 : 0;
    size_t size = round_up(variables->count, smo->routines->lanes);
    for (size_t i = 0; i < size; i++) {
        bool real = i < variables->count;
        real_set(smo->slope, i, real ? variables->slope[i] - middle : 0, smo->wide);
        real_set(smo->diagonal, i, real ? real_get(smo->gram[i], i, smo->wide) : 0, smo->wide);
        set_bars(smo, variables, i);
    }
    return (SmoLanes){size, smo->slope, smo->rise_bar, smo->fall_bar, smo->diagonal};
}

/* Raises one variable and lowers the other by `step`, or as far as they can go. Returns how far that was. */
static double move_pair(Variables *variables, size_t rising, size_t falling, double step) {
    double *beta = variables->beta;
    double headroom = variables->upper[rising] - beta[rising], depth = beta[falling] - variables->lower[falling];
    double room = headroom < depth ? headroom : depth;
    step = step < room ? step : room;
    /* What rounding leaves of a variable's room would make it look free. */
    double reach = step + 4e-15 * (fabs(beta[rising]) + fabs(beta[falling]));
    beta[rising] = headroom <= reach ? variables->upper[rising] : beta[rising] + step;
    beta[falling] = depth <= reach ? variables->lower[falling] : beta[falling] - step;
    return step;
}

size_t smo_solve(const Smo *smo, Variables *variables, double tolerance, size_t most_iterations) {
    SmoLanes lanes = load_lanes(smo, variables);
    Extremes extremes = smo->routines->descend(&lanes, smo->diagonal, smo->diagonal, 0);
    size_t iterations = 0;
    for (; iterations < most_iterations && extremes.top - extremes.bottom >= tolerance; iterations++) {
        size_t rising = extremes.top_index;
        if (rising >= variables->count)
            break;
        const void *row = smo->gram[rising];
        double own = real_get(smo->diagonal, rising, smo->wide);
        size_t falling = smo->routines->partner(&lanes, row, own, extremes.top);
        double drop = extremes.top - real_get(smo->slope, falling, smo->wide);
        if (falling >= variables->count || !can_fall(variables, falling) || !(drop > 0))
            break; /* the reals overflowed or underflowed */
        double curvature = own + real_get(smo->diagonal, falling, smo->wide) - 2 * real_get(row, falling, smo->wide);
        double step = move_pair(variables, rising, falling, drop / (curvature > 0 ? curvature : LEAST_CURVATURE));
        set_bars(smo, variables, rising);
        set_bars(smo, variables, falling);
        extremes = smo->routines->descend(&lanes, row, smo->gram[falling], step);
    }
    return iterations;
}
