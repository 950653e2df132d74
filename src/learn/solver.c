#include "learn/solver.h"

#include <math.h>

enum { HISTORY = 5, MOST_SHORTENINGS = 25 };
/* A step must gain this part of what its slope promises. */
static const double SUFFICIENT = 1e-4;

/* One steep direction shrinks the scale for all. So at least this part of what the preconditioner promises counts. */
static const double LEAST_TRUST = 0.1;

/* What a step changed. With the preconditioned gradients at hand, each step applies the preconditioner only once. */
typedef struct {
    Lines point, gradient, preconditioned;
    double curvature;
} Change;

typedef struct {
    Lines gradient, preconditioned, direction, trial, room;
    Change changes[HISTORY];
    size_t n_changes; /* ever */
    double scale;     /* of the preconditioner */
} Solver;

static void find_direction(Solver *solver) {
    size_t count = smaller_size(solver->n_changes, HISTORY);
    double parts[HISTORY];
    lines_mix(&solver->room, 0, 1, &solver->gradient);
    lines_mix(&solver->direction, 0, solver->scale, &solver->preconditioned);
    for (size_t age = 0; age < count; age++) {
        const Change *change = &solver->changes[(solver->n_changes - 1 - age) % HISTORY];
        parts[age] = lines_inner(&change->point, &solver->room) / change->curvature;
        lines_mix(&solver->room, 1, -parts[age], &change->gradient);
        lines_mix(&solver->direction, 1, -solver->scale * parts[age], &change->preconditioned);
    }
    for (size_t age = count; age-- > 0;) {
        const Change *change = &solver->changes[(solver->n_changes - 1 - age) % HISTORY];
        double back = lines_inner(&change->gradient, &solver->direction) / change->curvature;
        lines_mix(&solver->direction, 1, parts[age] - back, &change->point);
    }
}

/* Returns the step's length, or 0 if none gains. The room gets the gradient at its end. */
static double search_line(Run *run, const Objective *objective, Solver *solver, const Lines *point, double promise,
                          double *value) {
    double length = 1;
    for (int tries = 0; tries < MOST_SHORTENINGS && run_ok(run); tries++) {
        lines_mix(&solver->trial, 0, 1, point);
        lines_mix(&solver->trial, 1, -length, &solver->direction);
        double reached = objective->evaluate(objective->context, &solver->trial, &solver->room);
        if (reached <= *value - SUFFICIENT * length * promise) {
            *value = reached;
            return length;
        }
        length *= fmax(0.1, length * promise / (2 * (reached - *value + length * promise))); /* a parabola's least */
    }
    return 0;
}

static void swap_lines(Lines *a, Lines *b) {
    Lines first = *a;
    *a = *b;
    *b = first;
}

static bool note_change(Run *run, Arena *arena, const Objective *objective, Solver *solver, double length) {
    Change *change = &solver->changes[solver->n_changes % HISTORY];
    size_t count = solver->gradient.count, width = solver->gradient.width;
    if (!change->point.at && !(lines_new(run, arena, count, width, &change->point) &&
                               lines_new(run, arena, count, width, &change->gradient) &&
                               lines_new(run, arena, count, width, &change->preconditioned)))
        return false;
    lines_mix(&change->point, 0, -length, &solver->direction);
    swap_lines(&change->gradient, &solver->gradient);
    swap_lines(&solver->gradient, &solver->room);
    swap_lines(&change->preconditioned, &solver->preconditioned);
    objective->precondition(objective->context, &solver->gradient, &solver->preconditioned);
    lines_mix(&change->gradient, -1, 1, &solver->gradient);
    lines_mix(&change->preconditioned, -1, 1, &solver->preconditioned);
    change->curvature = lines_inner(&change->point, &change->gradient);
    solver->scale = change->curvature / lines_inner(&change->gradient, &change->preconditioned);
    solver->n_changes++;
    if (!(change->curvature > 0 && solver->scale > 0 && isfinite(solver->scale))) { /* through rounding alone */
        solver->n_changes = 0;
        solver->scale = 1;
    }
    return true;
}

bool minimise(Run *run, const Objective *objective, const Lines *point, Minimum *minimum) {
    Arena arena = {0};
    Solver solver = {.scale = 1};
    Lines *all[] = {&solver.gradient, &solver.preconditioned, &solver.direction, &solver.trial, &solver.room};
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof all / sizeof(Lines *); i++)
        ok = lines_new(run, &arena, point->count, point->width, all[i]);
    *minimum = (Minimum){ok ? objective->evaluate(objective->context, point, &solver.gradient) : 0};
    if (ok && run_ok(run))
        objective->precondition(objective->context, &solver.gradient, &solver.preconditioned);
    while (ok && !minimum->has_converged && !minimum->has_given_up && minimum->steps < objective->most_steps &&
           run_continues(run)) {
        find_direction(&solver);
        double promise = lines_inner(&solver.gradient, &solver.direction);
        double gain = fmax(promise, LEAST_TRUST * lines_inner(&solver.gradient, &solver.preconditioned)) / 2;
        bool is_small = !(promise > 0 && gain > objective->tolerance + objective->relative_tolerance * minimum->value);
        double length = is_small ? 0 : search_line(run, objective, &solver, point, promise, &minimum->value);
        minimum->has_converged = length == 0;
        if (length > 0) {
            lines_mix(point, 0, 1, &solver.trial);
            minimum->steps++;
            ok = note_change(run, &arena, objective, &solver, length);
            minimum->has_given_up = solver.scale < objective->least_scale;
        }
    }
    arena_free(&arena);
    return run_ok(run);
}
