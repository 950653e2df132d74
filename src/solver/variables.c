#include "solver/variables.h"

#include <math.h>

Variables variables_new(Arena *arena, const Simd *simd, size_t capacity) {
    double *room = arena_buffer(arena, 4 * capacity, sizeof *room);
    return room ? (Variables){0, room, room + capacity, room + 2 * capacity, room + 3 * capacity, .simd = simd}
                : (Variables){0};
}

void variables_pick(Variables *picked, const Variables *all, const size_t *positions, size_t count) {
    picked->count = count;
    picked->has_tube = all->has_tube;
    picked->tube = all->tube;
    picked->has_groups = all->has_groups;
    for (picked->split = 0; picked->split < count && positions[picked->split] < all->split;)
        picked->split++;
    for (size_t i = 0; i < count; i++) {
        picked->beta[i] = all->beta[positions[i]];
        picked->lower[i] = all->lower[positions[i]];
        picked->upper[i] = all->upper[positions[i]];
        picked->gain[i] = all->gain[positions[i]];
    }
}

void variables_put(Variables *all, const Variables *picked, const size_t *positions) {
    for (size_t i = 0; i < picked->count; i++) {
        all->beta[positions[i]] = picked->beta[i];
        all->lower[positions[i]] = picked->lower[i];
        all->upper[positions[i]] = picked->upper[i];
        all->gain[positions[i]] = picked->gain[i];
    }
}

Variables variables_group(const Variables *variables, size_t group) {
    size_t first = group_start(variables, group),
           end = variables->has_groups && !group ? variables->split : variables->count;
    return (Variables){end - first,
                       variables->beta + first,
                       variables->lower + first,
                       variables->upper + first,
                       variables->gain + first,
                       variables->has_tube,
                       variables->tube,
                       .simd = variables->simd};
}

static Violation violation_with_tube(const Variables *variables) {
    Violation violation = {-INFINITY, INFINITY};
    for (size_t i = 0; i < variables->count; i++) {
        double beta = variables->beta[i], bound = variables->upper[i] - variables->lower[i],
               gain = plain_gain(variables, i);
        double rising = gain + (beta < 0 ? variables->tube : -variables->tube);
        double falling = gain + (beta > 0 ? -variables->tube : variables->tube);
        if ((rising > violation.top) & (beta < bound))
            violation.top = rising;
        if ((falling < violation.bottom) & (beta > -bound))
            violation.bottom = falling;
    }
    return violation;
}

void variables_turn(Variables *variables, Violation violation) {
    double middle = (violation.top + violation.bottom) / 2;
    for (size_t i = 0; variables->has_tube && i < variables->count; i++) {
        double beta = variables->beta[i], bound = variables->upper[i] - variables->lower[i],
               gain = plain_gain(variables, i);
        bool goes_down = (beta < 0) | ((beta == 0) & (gain < middle) & (bound > 0));
        if (goes_down == (variables->lower[i] < 0))
            continue;
        variables->gain[i] = gain + (goes_down ? variables->tube : -variables->tube);
        variables->lower[i] = goes_down ? -bound : 0;
        variables->upper[i] = goes_down ? 0 : bound;
    }
}

static Boxed boxed_from(const Variables *variables, size_t first, size_t count) {
    return (Boxed){count, variables->beta + first, variables->lower + first, variables->upper + first,
                   variables->gain + first};
}

Violation variables_violation(const Variables *variables) {
    if (variables->has_tube)
        return violation_with_tube(variables);
    Boxed all = boxed_from(variables, 0, variables->count);
    Extremes extremes = variables->simd->extremes(&all);
    return (Violation){extremes.top, extremes.bottom};
}

size_t variables_violators(const Variables *variables, size_t first, size_t count, Violation violation,
                           size_t *positions) {
    Boxed some = boxed_from(variables, first, count);
    return variables->simd->violators(&some, violation.bottom, violation.top, positions);
}

double variables_rho(const Variables *variables) {
    double sum = 0;
    size_t n_free = 0;
    for (size_t i = 0; i < variables->count; i++) {
        if (can_rise(variables, i) && can_fall(variables, i)) {
            sum += variables->gain[i];
            n_free++;
        }
    }
    if (n_free)
        return -sum / (double)n_free;
    Violation range = variables_violation(variables);
    if (isfinite(range.top) && isfinite(range.bottom))
        return -(range.top + range.bottom) / 2;
    /* One class has no room at all, so the range is open on one side. */
    return isfinite(range.top) ? -range.top : isfinite(range.bottom) ? -range.bottom : 0;
}
