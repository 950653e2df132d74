/* The two passes over a working set that one SMO iteration makes. Indices are held as reals, which are exact here. */
#ifndef ACCGEN_KERNEL_SMO_LOOPS_H
#define ACCGEN_KERNEL_SMO_LOOPS_H

#include "kernel/simd/vector.h"

#include <math.h>

/* Each lane's greatest value so far, where it was, and where the lane is now. */
typedef struct {
    Vector best, best_index, index;
} Search;

INLINE Search search_start(bool wide) {
    static const float FLOATS[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const double DOUBLES[MAX_LANES / 2] = {0, 1, 2, 3, 4, 5, 6, 7};
    return (Search){splat(-INFINITY, wide), splat(0, wide), wide ? load(DOUBLES, 0, true) : load(FLOATS, 0, false)};
}

INLINE void search_offer(Search *search, Vector value, bool wide) {
    search->best_index = if_at_least(value, search->best, search->index, search->best_index, wide);
    search->best = larger(value, search->best, wide);
    search->index = add(search->index, splat((double)lanes(wide), wide), wide);
}

INLINE size_t search_result(const Search *search, double best, bool wide) {
    return (size_t)(int)largest_lane(
        if_at_least(search->best, splat(best, wide), search->best_index, splat(0, wide), wide), wide);
}

INLINE Extremes descend(const SmoLanes *state, const void *rising, const void *falling, double step, bool wide) {
    const SmoLanes smo = *state;
    Search search = search_start(wide);
    Vector bottom = splat(INFINITY, wide), steps = splat(step, wide);
    for (size_t j = 0; j < smo.size; j += lanes(wide)) {
        Vector change = subtract(load(falling, j, wide), load(rising, j, wide), wide);
        Vector slope = fused(steps, change, load(smo.slope, j, wide), wide);
        store(smo.slope, j, slope, wide);
        search_offer(&search, add(slope, load(smo.rise_bar, j, wide), wide), wide);
        bottom = smaller(add(slope, load(smo.fall_bar, j, wide), wide), bottom, wide);
    }
    double top = largest_lane(search.best, wide);
    return (Extremes){search_result(&search, top, wide), top,
                      -largest_lane(subtract(splat(0, wide), bottom, wide), wide)};
}

INLINE size_t find_partner(const SmoLanes *state, const void *row, double row_diagonal, double top, bool wide) {
    const SmoLanes smo = *state;
    Search search = search_start(wide);
    Vector tops = splat(top, wide), own = splat(row_diagonal, wide);
    for (size_t j = 0; j < smo.size; j += lanes(wide)) {
        Vector slope = add(load(smo.slope, j, wide), load(smo.fall_bar, j, wide), wide);
        Vector drop = larger(subtract(tops, slope, wide), splat(0, wide), wide);
        Vector curvature =
            fused(splat(-2, wide), load(row, j, wide), add(own, load(smo.diagonal, j, wide), wide), wide);
        curvature = larger(curvature, splat(1e-12, wide), wide);
        search_offer(&search, rough_quotient(multiply(drop, drop, wide), curvature, wide), wide);
    }
    return search_result(&search, largest_lane(search.best, wide), wide);
}

#endif
