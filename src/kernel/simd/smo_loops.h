/* The two passes over a working set that one SMO iteration makes. Indices are held as reals, which are exact here. */
#ifndef ACCGEN_KERNEL_SMO_LOOPS_H
#define ACCGEN_KERNEL_SMO_LOOPS_H

#include "kernel/simd/vector.h"

#include <math.h>

/* Each lane's greatest value so far, where it was, and where the lane is now. */
typedef struct {
    Vector best, best_index, index;
} Search;

INLINE Search search_start(bool is_double) {
    static const float FLOATS[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const double DOUBLES[MAX_LANES / 2] = {0, 1, 2, 3, 4, 5, 6, 7};
    return (Search){splat(-INFINITY, is_double), splat(0, is_double),
                    is_double ? load(DOUBLES, 0, true) : load(FLOATS, 0, false)};
}

INLINE void search_offer(Search *search, Vector value, bool is_double) {
    search->best_index = if_at_least(value, search->best, search->index, search->best_index, is_double);
    search->best = larger(value, search->best, is_double);
    search->index = add(search->index, splat((double)lanes(is_double), is_double), is_double);
}

INLINE size_t search_result(const Search *search, double best, bool is_double) {
    return (size_t)(int)largest_lane(
        if_at_least(search->best, splat(best, is_double), search->best_index, splat(0, is_double), is_double),
        is_double);
}

INLINE Extremes descend(const SmoLanes *state, const void *rising, const void *falling, double step, bool is_double) {
    const SmoLanes smo = *state;
    Search search = search_start(is_double);
    Vector bottom = splat(INFINITY, is_double), steps = splat(step, is_double);
    for (size_t j = 0; j < smo.size; j += lanes(is_double)) {
        Vector change = subtract(load(falling, j, is_double), load(rising, j, is_double), is_double);
        Vector gain = fused(steps, change, load(smo.gain, j, is_double), is_double);
        store(smo.gain, j, gain, is_double);
        search_offer(&search, add(gain, load(smo.rise_bar, j, is_double), is_double), is_double);
        bottom = smaller(add(gain, load(smo.fall_bar, j, is_double), is_double), bottom, is_double);
    }
    double top = largest_lane(search.best, is_double);
    return (Extremes){search_result(&search, top, is_double), top,
                      -largest_lane(subtract(splat(0, is_double), bottom, is_double), is_double)};
}

INLINE size_t find_partner(const SmoLanes *state, const void *row, double row_diagonal, double top, bool is_double) {
    const SmoLanes smo = *state;
    Search search = search_start(is_double);
    Vector tops = splat(top, is_double), own = splat(row_diagonal, is_double);
    for (size_t j = 0; j < smo.size; j += lanes(is_double)) {
        Vector gain = add(load(smo.gain, j, is_double), load(smo.fall_bar, j, is_double), is_double);
        Vector drop = larger(subtract(tops, gain, is_double), splat(0, is_double), is_double);
        Vector curvature = fused(splat(-2, is_double), load(row, j, is_double),
                                 add(own, load(smo.diagonal, j, is_double), is_double), is_double);
        curvature = larger(curvature, splat(1e-12, is_double), is_double);
        search_offer(&search, quantised_quotient(multiply(drop, drop, is_double), curvature, is_double), is_double);
    }
    return search_result(&search, largest_lane(search.best, is_double), is_double);
}

#endif
