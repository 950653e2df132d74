/* The passes over all of a level's variables that each round of the solver makes. These are always in double. */
#ifndef ACCGEN_KERNEL_SCAN_LOOPS_H
#define ACCGEN_KERNEL_SCAN_LOOPS_H

#include "kernel/simd/vector.h"

#include <math.h>

/* Each lane's gain if its variable can rise, or fall. Otherwise NaN, which fails every comparison. */
typedef struct {
    Vector rising, falling;
} MovableGains;

INLINE MovableGains movable_gains(const Boxed *variables, size_t first) {
    Vector beta = load(variables->beta, first, true), gain = load(variables->gain, first, true);
    Vector none = splat(NAN, true);
    return (MovableGains){if_at_least(beta, load(variables->upper, first, true), none, gain, true),
                          if_at_least(load(variables->lower, first, true), beta, none, gain, true)};
}

/* The last, partial vector is filled up with variables that cannot move. */
INLINE MovableGains last_movable_gains(const Boxed *variables, size_t first) {
    Doubles beta = {0}, lower = {0}, upper = {0}, gain = {0};
    size_t bytes = (variables->count - first) * sizeof(double);
    Boxed last = {lanes(true), memcpy(&beta, variables->beta + first, bytes),
                  memcpy(&lower, variables->lower + first, bytes), memcpy(&upper, variables->upper + first, bytes),
                  memcpy(&gain, variables->gain + first, bytes)};
    return movable_gains(&last, 0);
}

INLINE void widen_extremes(MovableGains gains, Vector *top, Vector *bottom) {
    *top = if_at_least(gains.rising, *top, gains.rising, *top, true);
    *bottom = if_at_least(*bottom, gains.falling, gains.falling, *bottom, true);
}

static Extremes scan_extremes(const Boxed *boxed) {
    const Boxed variables = *boxed;
    Vector top = splat(-INFINITY, true), bottom = splat(INFINITY, true);
    size_t first = 0;
    for (; first + lanes(true) <= variables.count; first += lanes(true))
        widen_extremes(movable_gains(&variables, first), &top, &bottom);
    if (first < variables.count)
        widen_extremes(last_movable_gains(&variables, first), &top, &bottom);
    return (Extremes){.top = largest_lane(top, true),
                      .bottom = -largest_lane(subtract(splat(0, true), bottom, true), true)};
}

INLINE size_t list_lanes(MovableGains gains, Vector least, Vector most, size_t first, size_t *positions) {
    unsigned listed = doubles_at_least(gains.rising, least) | doubles_at_least(most, gains.falling);
    size_t count = 0;
    if (listed) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < lanes(true); lane++) {
            positions[count] = first + lane;
            count += listed >> lane & 1;
        }
    }
    return count;
}

static size_t scan_violators(const Boxed *boxed, double least_rising, double most_falling, size_t *positions) {
    const Boxed variables = *boxed;
    Vector least = splat(least_rising, true), most = splat(most_falling, true);
    size_t first = 0, count = 0;
    for (; first + lanes(true) <= variables.count; first += lanes(true))
        count += list_lanes(movable_gains(&variables, first), least, most, first, positions + count);
    if (first < variables.count)
        count += list_lanes(last_movable_gains(&variables, first), least, most, first, positions + count);
    return count;
}

#endif
