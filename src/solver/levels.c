/* Two levels. SMO solves a working set on its own small block of the kernel, and one block product then brings every
 * gain up to date. Shrinking is the same step at a larger size: the unsettled variables become a level of their own,
 * which is solved in the same way.
 *
 * No choice here looks at the threads, the cache or the clock, so the result depends on none of them. */
#include "solver/levels.h"

#include "solver/smo.h"
#include "solver/working_set.h"

#include <math.h>

/* The dearer a kernel value is, the more work a working set should do with it. */
enum { LARGE_WORKING_SET = 512, SMALL_WORKING_SET = 256, MOST_STEPS_PER_VARIABLE = 50 };
/* The steps in one round times the working set's size: some tenths of a second, after which the user may cancel. */
enum { MOST_ROUND_WORK = 1 << 28 };
/* A working set is solved until its violation is this part of the whole level's. */
static const double INNER_REDUCTION = 0.2;
/* The unsettled variables become a level of their own once they are this part of all. That is cheaper from a gram. */
static const double SHRINKING_SHARE = 0.4, WHOLE_SHRINKING_SHARE = 0.5;
/* The same where rows are computed again each time: with few features, or a kernel of over a gigabyte. */
static const double UNCACHED_SHRINKING_SHARE = 0.7;
enum { MOST_CACHED_VARIABLES = 16384 };
/* A level that takes so many rounds is likely to take many more, and then shrinks sooner. */
enum { MANY_ROUNDS = 6 };
/* In margins. Quantised points only have to show which rows lie near the margin. */
static const double QUANTISED_TOLERANCE = 0.5;

bool solver_must_stop(Solver *solver) {
    return solver->stalled || solver->needs_precision || solver->iterations >= solver->most_iterations ||
           !run_continues(solver->run);
}

/* ---- Steps ---- */

/* Whether all its variables are one working set, whose kernel is loaded once. */
static bool is_whole(const Level *level) {
    return level->capacity == level->submatrix->count;
}

/* A form's low-rank part needs doubles. */
static bool combines_from_gram(const Solver *solver, const Level *level) {
    return is_whole(level) && solver->problem->form.rank == 0;
}

/* Takes over the betas of `moved`, which stand at these positions, and updates every gain of the level. */
static void adopt_moves(Solver *solver, Level *level, const size_t *positions, const Variables *moved) {
    Arena arena = {0};
    size_t *changed = arena_buffer(&arena, moved->count, sizeof *changed), count = 0;
    double *weights = arena_buffer(&arena, moved->count, sizeof *weights);
    if (run_granted(solver->run, &arena)) {
        for (size_t i = 0; i < moved->count; i++) {
            changed[count] = positions[i];
            weights[count] = level->variables.beta[positions[i]] - moved->beta[i];
            count += weights[count] != 0;
            level->variables.beta[positions[i]] = moved->beta[i];
        }
        if (count == 0)
            solver->stalled = true;
        else if (combines_from_gram(solver, level))
            gram_combine(solver->run, level->gram, changed, weights, count, level->variables.gain);
        else if (run_ok(solver->run) && submatrix_pack(solver->run, level->submatrix))
            form_combine(solver->run, &solver->problem->form, level->submatrix, level->variable_at, changed, weights,
                         count, level->variables.gain);
    }
    arena_free(&arena);
}

/* What a level needs from round to round. */
typedef struct {
    WorkingSet set;
    Variables working;
    Smo smo;
} Workspace;

static void solve_working_set(Solver *solver, Level *level, Workspace *space, double tolerance) {
    const WorkingSet *set = &space->set;
    if (!is_whole(level) && !gram_load(solver->run, level->gram, &solver->problem->form, level->submatrix,
                                       level->variable_at, set->positions, set->count))
        return;
    rounding_measure_overlap(&solver->rounding, level->gram);
    variables_pick(&space->working, &level->variables, set->positions, set->count);
    size_t most = smaller_size(MOST_STEPS_PER_VARIABLE * set->count + 1000, MOST_ROUND_WORK / set->count);
    most = smaller_size(most, solver->most_iterations - solver->iterations);
    solver->iterations += smo_solve(&space->smo, &space->working, tolerance, most);
    for (size_t i = 0; i < set->count; i++)
        rounding_count_move(&solver->rounding, level->submatrix->point_at[set->positions[i]],
                            level->variables.beta[set->positions[i]], space->working.beta[i]);
    if (rounding_is_too_great(&solver->rounding, solver->tolerance))
        solver->needs_precision = true; /* and this step, taken on noise, is dropped */
    else
        adopt_moves(solver, level, set->positions, &space->working);
}

/* The violation falls about geometrically, so progress is counted in its logarithm. */
void solver_report_progress(Solver *solver, double gap) {
    if (solver->first_gap == 0)
        solver->first_gap = gap;
    double progress = 0.95 * log(solver->first_gap / gap) / log(solver->first_gap / solver->problem->tolerance);
    if (progress > solver->progress && progress < 1) {
        run_advance(solver->run, (progress - solver->progress) * solver->problem->progress);
        solver->progress = progress;
    }
}

/* ---- A level's gram ---- */

/* A lazy gram wastes no row. Sparse columns are dear to pack again, and most of their rows become vectors anyway. */
static size_t most_in_whole(const Solver *solver, const Submatrix *submatrix, size_t most_otherwise) {
    const PointFormat *format = &submatrix->points->format;
    if (gram_can_be_lazy(&solver->problem->form, submatrix) || format->layout == LAYOUT_SPARSE)
        return WHOLE_SET;
    return format->is_double ? smaller_size(most_otherwise, WHOLE_SET) : most_otherwise;
}

static size_t working_set_capacity(const Solver *solver, const Submatrix *submatrix, size_t most_whole) {
    if (submatrix->count <= most_in_whole(solver, submatrix, most_whole))
        return submatrix->count;
    return smaller_size(submatrix->count, submatrix->matrix->caches ? LARGE_WORKING_SET : SMALL_WORKING_SET);
}

/* Gives the level a gram: the one that is kept, if that serves, or else its own. */
static bool open_gram(Solver *solver, Arena *arena, Level *level, Gram *own, Gram *kept) {
    const Submatrix *submatrix = level->submatrix;
    level->gram = kept && is_whole(level) ? kept : own;
    if (level->gram->rows)
        return true;
    if (!gram_open(solver->run, level->gram, submatrix->points, level->capacity, level->room) || !is_whole(level))
        return run_ok(solver->run);
    size_t *positions = arena_buffer(arena, submatrix->count, sizeof *positions);
    for (size_t i = 0; positions && i < submatrix->count; i++)
        positions[i] = i;
    return run_granted(solver->run, arena) && gram_load(solver->run, level->gram, &solver->problem->form, submatrix,
                                                        level->variable_at, positions, submatrix->count);
}

static bool pick_gram(Solver *solver, Level *level, Gram *own, Gram *parent) {
    const Submatrix *submatrix = level->submatrix;
    level->gram = own;
    return gram_open(solver->run, own, submatrix->points, submatrix->count, (GramRoom){0}) &&
           gram_pick(solver->run, own, parent, submatrix->in_parent, submatrix->count);
}

/* ---- Rounds ---- */

static bool solve_level(Solver *solver, Level *level);

/* A precomputed kernel, in the plain layout, need not be symmetric. */
static bool recomputes_rows(const Level *level) {
    const Submatrix *submatrix = level->submatrix;
    return !is_whole(level) && submatrix->points->format.layout != LAYOUT_PLAIN &&
           (!submatrix_is_cached(submatrix) || submatrix->count > MOST_CACHED_VARIABLES);
}

/* The most unsettled variables that become a level of their own. */
static size_t shrinking_limit(const Solver *solver, const Level *level, size_t round) {
    double count = (double)level->variables.count;
    if (is_whole(level) || round < MANY_ROUNDS)
        return (size_t)((is_whole(level) ? WHOLE_SHRINKING_SHARE : SHRINKING_SHARE) * count);
    return larger_size((size_t)((recomputes_rows(level) ? UNCACHED_SHRINKING_SHARE : SHRINKING_SHARE) * count),
                       most_in_whole(solver, level->submatrix, WHOLE_SET_OF_VECTORS));
}

static FormPoints points_at(Arena *arena, const Level *level, const size_t *positions, size_t count) {
    const size_t *points = arena_pick(arena, level->submatrix->point_at, positions, count, sizeof *points);
    return (FormPoints){{level->submatrix->points, points, 0, count},
                        arena_pick(arena, level->variable_at, positions, count, sizeof(size_t))};
}

/* As adopt_moves, but the inner level's own gains are taken over, and only the others' are computed. */
static void adopt_level(Solver *solver, Level *level, const size_t *positions, const Variables *inner) {
    Arena arena = {0};
    Variables *all = &level->variables;
    size_t *moved = arena_buffer(&arena, inner->count, sizeof *moved), n_moved = 0;
    size_t *others = arena_buffer(&arena, all->count - inner->count, sizeof *others), n_others = 0;
    double *weights = arena_buffer(&arena, inner->count, sizeof *weights);
    double *sums = arena_array(&arena, all->count - inner->count, sizeof *sums);
    for (size_t i = 0, next = 0; !arena.failed && i < all->count; i++) {
        if (next == inner->count || positions[next] != i) {
            others[n_others++] = i;
            continue;
        }
        moved[n_moved] = i;
        weights[n_moved] = all->beta[i] - inner->beta[next++];
        n_moved += weights[n_moved] != 0;
    }
    FormPoints vectors = points_at(&arena, level, moved, n_moved), rows = points_at(&arena, level, others, n_others);
    solver->stalled |= n_moved == 0;
    if (run_granted(solver->run, &arena) && n_moved > 0 &&
        form_sums(solver->run, &solver->problem->form, vectors, weights, rows, sums)) {
        variables_put(all, inner, positions);
        for (size_t i = 0; i < n_others; i++)
            all->gain[others[i]] += sums[i];
    }
    arena_free(&arena);
}

static void solve_shrunk(Solver *solver, Level *level, const size_t *positions, size_t count) {
    Arena arena = {0};
    Submatrix submatrix;
    Gram gram = {0};
    if (recomputes_rows(level)) { /* its inner level is large, and needs the memory */
        submatrix_unpack(level->submatrix);
        cache_empty_if_full(&level->submatrix->matrix->cache);
    }
    Level inner = {&submatrix, arena_buffer(&arena, count, sizeof(size_t)),
                   variables_new(&arena, level->variables.simd, count)};
    bool ready = submatrix_of_some(solver->run, &submatrix, level->submatrix, positions, count) &&
                 run_granted(solver->run, &arena);
    if (ready) {
        for (size_t i = 0; i < count; i++)
            inner.variable_at[i] = level->variable_at[positions[i]];
        variables_pick(&inner.variables, &level->variables, positions, count);
        inner.capacity = is_whole(level) ? count : working_set_capacity(solver, &submatrix, WHOLE_SET_OF_VECTORS);
        if (is_whole(level) ? pick_gram(solver, &inner, &gram, level->gram)
                            : open_gram(solver, &arena, &inner, &gram, NULL))
            solve_level(solver, &inner);
    }
    gram_close(&gram);
    submatrix_close(&submatrix);
    if (ready && solver->needs_precision) /* the gains will be computed afresh */
        for (size_t i = 0; i < count; i++)
            level->variables.beta[positions[i]] = inner.variables.beta[i];
    else if (ready && recomputes_rows(level) && count > level->variables.count / 4)
        adopt_level(solver, level, positions, &inner.variables);
    else if (ready)
        adopt_moves(solver, level, positions, &inner.variables);
    arena_free(&arena);
}

/* Returns the greatest gap. */
static double measure_violations(Variables *variables, Violation *violations) {
    double gap = -INFINITY;
    for (size_t group = 0; group < variables_groups(variables); group++) {
        Variables members = variables_group(variables, group);
        violations[group] = variables_violation(&members);
        gap = fmax(gap, violations[group].top - violations[group].bottom);
    }
    variables_turn(variables, violations[0]);
    return gap;
}

/* The variables that are free, or at a bound that they might still leave. */
static size_t list_unsettled(const Variables *variables, const Violation *violations, size_t *positions) {
    size_t count = 0;
    for (size_t group = 0; group < variables_groups(variables); group++) {
        Variables members = variables_group(variables, group);
        size_t end = count + variables_violators(&members, 0, members.count, violations[group], positions + count);
        for (size_t i = count; group > 0 && i < end; i++)
            positions[i] += group_start(variables, group);
        count = end;
    }
    return count;
}

/* Whether the stopping rule holds on the level's variables. */
static bool solve_level(Solver *solver, Level *level) {
    Arena arena = {0};
    size_t count = level->variables.count;
    Workspace space = {.working = variables_new(&arena, level->variables.simd, level->capacity)};
    size_t *unsettled = arena_buffer(&arena, count + 1, sizeof *unsettled);
    working_set_open(&space.set, &arena, level->capacity, count);
    smo_open(&space.smo, &arena, &level->submatrix->points->format, level->gram, level->capacity);
    bool in_steps = !is_whole(level) || count > LARGE_WORKING_SET, solved = false;
    for (size_t round = 0; run_granted(solver->run, &arena); round++) {
        Violation violations[MOST_GROUPS] = {0};
        double gap = measure_violations(&level->variables, violations);
        double tolerance = solver->tolerance - fmin(rounding_gain_error(&solver->rounding), solver->tolerance / 2);
        solved = gap < tolerance;
        if (solved || solver_must_stop(solver))
            break;
        solver_report_progress(solver, gap);
        if (solver->problem->shrinking && in_steps && round > 0) {
            size_t n_unsettled = list_unsettled(&level->variables, violations, unsettled);
            if (n_unsettled <= shrinking_limit(solver, level, round)) {
                solve_shrunk(solver, level, unsettled, n_unsettled);
                continue;
            }
        }
        working_set_choose(&space.set, &level->variables, violations);
        solve_working_set(solver, level, &space, fmax(0.9 * tolerance, in_steps ? INNER_REDUCTION * gap : 0));
    }
    arena_free(&arena);
    return solved;
}

/* ---- The outermost level ---- */

/* Sets the bounds, and moves from 0 to the start. */
static bool start_level(Solver *solver, Arena *arena, Level *level, const double *betas) {
    const Problem *problem = solver->problem;
    Variables *variables = &level->variables;
    size_t n_first = class_size(problem->matrix->classes, problem->first_class);
    Variables start = {.beta = arena_buffer(arena, level->submatrix->count, sizeof(double))};
    size_t *positions = arena_buffer(arena, level->submatrix->count, sizeof *positions);
    if (!run_granted(solver->run, arena))
        return false;
    variables->count = level->submatrix->count;
    variables->has_tube = problem->has_tube;
    variables->tube = problem->tube;
    variables->has_groups = problem->keeps_class_sums;
    variables->split = problem->keeps_class_sums ? n_first : 0;
    for (size_t i = 0; i < variables->count; i++) {
        size_t variable = level->variable_at[i];
        variables->lower[i] = variable < n_first ? 0 : -problem->bound[variable];
        variables->upper[i] = variable < n_first ? problem->bound[variable] : 0;
        variables->beta[i] = 0;
        variables->gain[i] = problem->linear_term[variable] - problem->tube;
        if (betas[variable] != 0) {
            rounding_count_move(&solver->rounding, level->submatrix->point_at[i], 0, betas[variable]);
            positions[start.count] = i;
            start.beta[start.count++] = betas[variable];
        }
    }
    if (start.count > 0)
        adopt_moves(solver, level, positions, &start);
    return run_ok(solver->run);
}

bool level_solve(Solver *solver, Arena *arena, Submatrix *submatrix, const size_t *variables, GramRoom room,
                 double *betas, Level *level) {
    const PointFormat *format = &submatrix->points->format;
    *level = (Level){submatrix, arena_buffer(arena, submatrix->count, sizeof(size_t)),
                     variables_new(arena, format->simd, submatrix->count), .room = room};
    if (!level->variable_at)
        return run_out_of_memory(solver->run);
    for (size_t i = 0; i < submatrix->count; i++)
        level->variable_at[i] = variables ? variables[i] : i;
    solver->tolerance =
        format->is_quantised ? QUANTISED_TOLERANCE * problem_margin(solver->problem) : solver->problem->tolerance;
    solver->converged = solver->stalled = solver->needs_precision = false;
    solver->rounding = rounding_start(&solver->problem->form, submatrix);
    level->capacity = working_set_capacity(solver, submatrix, room.capacity);
    Gram gram = {0};
    bool started =
        run_granted(solver->run, arena) &&
        open_gram(solver, arena, level, &gram, format->is_double || variables ? NULL : solver->problem->kept) &&
        start_level(solver, arena, level, betas);
    solver->converged = started && solve_level(solver, level);
    gram_close(&gram);
    level->gram = NULL;
    if (!started)
        return false;
    solver->needs_precision |= rounding_is_too_great(&solver->rounding, solver->tolerance) ||
                               (solver->stalled && !solver->converged && !format->is_double);
    for (size_t i = 0; i < submatrix->count; i++)
        betas[level->variable_at[i]] = level->variables.beta[i];
    return run_ok(solver->run);
}

void level_read(const Solver *solver, const Level *level, Solution *solution) {
    solver_read(solver, &level->variables, level->variable_at, solution);
    solution->widened = level->submatrix->points->format.is_double;
}

void solver_read(const Solver *solver, const Variables *variables, const size_t *variable_at, Solution *solution) {
    const Problem *problem = solver->problem;
    Variables first = variables_group(variables, 0), second = variables_group(variables, variables->has_groups);
    solution->converged = solver->converged;
    solution->rho = variables_rho(&first);
    solution->margin = variables->has_groups ? (solution->rho - variables_rho(&second)) / 2 : 0;
    solution->rho -= solution->margin;
    solution->objective = 0;
    for (size_t i = 0; i < variables->count; i++) {
        size_t variable = variable_at ? variable_at[i] : i;
        double linear_term =
            problem->linear_term[variable] + (variables->lower[i] < 0 ? problem->tube : -problem->tube);
        solution->objective -= variables->beta[i] * (linear_term + variables->gain[i]) / 2;
        if (solution->decisions)
            solution->decisions[variable] = linear_term - variables->gain[i] - solution->rho;
    }
}
