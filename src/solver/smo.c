#include "solver/smo.h"

#include <math.h>
#include <string.h>

static const double LEAST_CURVATURE = 1e-12;
/* Any factor below 2 still descends. A variable that moves again changes it by the second number. */
static const double MOST_RELAXATION = 1.6, RELAXATION_STEP = 0.003;
/* Fewer variables gain little, and their steps are better kept exact: an unfinished solve then varies less with
 * rounding. */
enum { LEAST_RELAXED = 128 };

bool smo_open(Smo *smo, Arena *arena, const PointFormat *format, Gram *gram, size_t capacity) {
    size_t stride = round_up(capacity, MAX_LANES) * format->routines->real_size | 64;
    char *room = arena_buffer(arena, 1 + 2 * (size_t)MOST_GROUPS, stride);
    *smo =
        (Smo){format->routines, format->is_double, gram, room, .ways = arena_array(arena, capacity, sizeof *smo->ways),
              .relaxation = 1};
    for (size_t group = 0; room && group < MOST_GROUPS; group++) {
        smo->rise_bar[group] = room + (1 + 2 * group) * stride;
        smo->fall_bar[group] = room + (2 + 2 * group) * stride;
    }
    return !arena->failed;
}

/* In one group's lanes, the other's variables are barred. */
static void set_bars(const Smo *smo, const Variables *variables, size_t group, size_t i) {
    bool real = i < variables->count && (!variables->has_groups || (i >= variables->split) == group);
    real_set(smo->rise_bar[group], i, real && can_rise(variables, i) ? 0 : -INFINITY, smo->is_double);
    real_set(smo->fall_bar[group], i, real && can_fall(variables, i) ? 0 : INFINITY, smo->is_double);
}

static void load_lanes(const Smo *smo, const Variables *variables, SmoLanes *lanes) {
    size_t size = round_up(variables->count, smo->routines->lanes);
    for (size_t i = variables->count; i < size; i++)
        real_set(smo->gain, i, 0, smo->is_double);
    for (size_t group = 0; group < variables_groups(variables); group++) {
        /* Only differences of gains within a group matter, and floats hold those best near 0. */
        Variables members = variables_group(variables, group);
        Violation violation = variables_violation(&members);
        double middle = isfinite(violation.top + violation.bottom) ? (violation.top + violation.bottom) / 2 : 0;
        for (size_t first = group_start(variables, group), i = first; i < first + members.count; i++)
            real_set(smo->gain, i, variables->gain[i] - middle, smo->is_double);
        for (size_t i = 0; i < size; i++)
            set_bars(smo, variables, group, i);
        lanes[group] = (SmoLanes){size, smo->gain, smo->rise_bar[group], smo->fall_bar[group], smo->gram->diagonal};
    }
}

/* Takes a step in the gains. Returns the extremes of the group that then violates most, and sets *group to that. */
static Extremes descend(const Smo *smo, const SmoLanes *lanes, bool has_groups, const void *rising, const void *falling,
                        double step, size_t *group) {
    Extremes first = smo->routines->descend(lanes, rising, falling, step);
    if (!has_groups)
        return first;
    Extremes second = smo->routines->descend(lanes + 1, rising, rising, 0);
    *group = second.top - second.bottom > first.top - first.bottom;
    return *group ? second : first;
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

/* Successive over-relaxation. Where variables keep moving the way that they last did, the exact steps fall short, as
 * later ones undo part of them. Where variables turn back, the steps were too long. */
static double next_relaxation(Smo *smo, size_t rising, size_t falling) {
    double relaxation = smo->relaxation + RELAXATION_STEP * (smo->ways[rising] - smo->ways[falling]);
    smo->ways[rising] = 1;
    smo->ways[falling] = -1;
    return smo->relaxation = relaxation < 1 ? 1 : relaxation < MOST_RELAXATION ? relaxation : MOST_RELAXATION;
}

size_t smo_solve(Smo *smo, Variables *variables, double tolerance, size_t most_iterations) {
    SmoLanes lanes[MOST_GROUPS];
    size_t group = 0;
    const void *diagonal = smo->gram->diagonal;
    load_lanes(smo, variables, lanes);
    memset(smo->ways, 0, variables->count * sizeof *smo->ways);
    Extremes extremes = descend(smo, lanes, variables->has_groups, diagonal, diagonal, 0, &group);
    size_t iterations = 0;
    for (; iterations < most_iterations && extremes.top - extremes.bottom >= tolerance; iterations++) {
        size_t rising = extremes.top_index;
        if (rising >= variables->count)
            break;
        const void *row = gram_row(smo->gram, rising);
        double own = real_get(diagonal, rising, smo->is_double);
        size_t falling = smo->routines->partner(&lanes[group], row, own, extremes.top);
        double drop = extremes.top - real_get(smo->gain, falling, smo->is_double);
        if (falling >= variables->count || !can_fall(variables, falling) || !(drop > 0))
            break; /* the reals overflowed or underflowed */
        const void *other_row = gram_row(smo->gram, falling);
        double curvature =
            own + real_get(diagonal, falling, smo->is_double) - 2 * real_get(row, falling, smo->is_double);
        double exact = drop / (curvature > 0 ? curvature : LEAST_CURVATURE);
        double relaxation = variables->count < LEAST_RELAXED ? 1 : next_relaxation(smo, rising, falling);
        double step = move_pair(variables, rising, falling, relaxation * exact);
        set_bars(smo, variables, group, rising);
        set_bars(smo, variables, group, falling);
        extremes = descend(smo, lanes, variables->has_groups, row, other_row, step, &group);
    }
    return iterations;
}
