/* The dual's variables, with the labels folded in: beta_i = y_i alpha_i, between `lower` and `upper`.
 * `gain` is the objective's rate of fall in beta_i, which is -y_i G_i in LIBSVM's terms. At the optimum no variable
 * that can rise has a greater gain than one that can fall. */
#ifndef ACCGEN_SOLVER_VARIABLES_H
#define ACCGEN_SOLVER_VARIABLES_H

#include "base/arena.h"
#include "kernel/simd/simd.h"

typedef struct {
    size_t count;
    double *beta, *lower, *upper, *gain;
    /* With a tube, a beta may take either sign, and the objective loses tube |beta|. Each variable is then set up for
     * one side of 0 at a time, in its bounds and its gain. */
    bool has_tube;
    double tube;
    /* With groups, those before `split` keep their own sum, and so do the others. */
    bool has_groups;
    size_t split;
    const Simd *simd;
} Variables;

enum { MOST_GROUPS = 2 };

static inline size_t variables_groups(const Variables *variables) {
    return variables->has_groups ? MOST_GROUPS : 1;
}

static inline size_t group_start(const Variables *variables, size_t group) {
    return group ? variables->split : 0;
}

/* A view of one group. */
Variables variables_group(const Variables *variables, size_t group);

static inline bool can_rise(const Variables *variables, size_t i) {
    return variables->beta[i] < variables->upper[i];
}

static inline bool can_fall(const Variables *variables, size_t i) {
    return variables->beta[i] > variables->lower[i];
}

/* The gain without the tube's part. A variable with no room counts as on the upper side. */
static inline double plain_gain(const Variables *variables, size_t i) {
    return variables->gain[i] + (variables->lower[i] < 0 ? -variables->tube : variables->tube);
}

typedef struct {
    double top;    /* the greatest gain that can rise, or -infinity */
    double bottom; /* the least that can fall, or +infinity */
} Violation;

/* Room for `capacity`, with a count of 0. */
Variables variables_new(Arena *arena, const Simd *simd, size_t capacity);
void variables_pick(Variables *picked, const Variables *all, const size_t *positions, size_t count);
/* The reverse. */
void variables_put(Variables *all, const Variables *picked, const size_t *positions);

/* This and those below know nothing of groups. It sees both sides of a tube. */
Violation variables_violation(const Variables *variables);

/* With a tube: turns each variable to its beta's side, or at 0 to the side that it would rather go to. */
void variables_turn(Variables *variables, Violation violation);

/* Of `count` variables from `first`, lists those that can rise with a gain of at least violation.bottom, or fall with
 * one of at most violation.top. Positions count from `first`, and need room for one more. Returns their number. */
size_t variables_violators(const Variables *variables, size_t first, size_t count, Violation violation,
                           size_t *positions);

/* The decision function's offset: minus the free variables' mean gain, or the middle of the range that it may take. */
double variables_rho(const Variables *variables);

#endif
