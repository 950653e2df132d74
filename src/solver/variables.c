#include "solver/variables.h"

#include <math.h>

Variables variables_new(Arena *arena, size_t capacity) {
    double *room = arena_buffer(arena, 4 * capacity, sizeof *room);
    return room ? (Variables){0, room, room + capacity, room + 2 * capacity, room + 3 * capacity} : (Variables){0};
}

void variables_pick(Variables *picked, const Variables *all, const size_t *positions, size_t count) {
    picked->count = count;
    for (size_t i = 0; i < count; i++) {
        picked->beta[i] = all->beta[positions[i]];
        picked->lower[i] = all->lower[positions[i]];
        picked->upper[i] = all->upper[positions[i]];
        picked->slope[i] = all->slope[positions[i]];
    }
}

Violation variables_violation(const Variables *variables) {
    Violation violation = {-INFINITY, INFINITY};
    for (size_t i = 0; i < variables->count; i++) {
        double slope = variables->slope[i];
        if ((slope > violation.top) & can_rise(variables, i))
            violation.top = slope;
        if ((slope < violation.bottom) & can_fall(variables, i))
            violation.bottom = slope;
    }
    return violation;
}

size_t variables_unsettled(const Variables *variables, Violation violation, size_t *positions) {
    size_t count = 0;
    for (size_t i = 0; i < variables->count; i++) {
        positions[count] = i;
        int may_rise = can_rise(variables, i) & (variables->slope[i] >= violation.bottom);
        int may_fall = can_fall(variables, i) & (variables->slope[i] <= violation.top);
        count += (size_t)(may_rise | may_fall);
    }
    return count;
}

double variables_rho(const Variables *variables) {
    double sum = 0;
    size_t n_free = 0;
    for (size_t i = 0; i < variables->count; i++) {
        if (can_rise(variables, i) && can_fall(variables, i)) {
            sum += variables->slope[i];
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
