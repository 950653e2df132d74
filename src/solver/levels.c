/* Two levels. SMO solves a working set on its own small block of the kernel, and one block product then brings every
 * slope up to date. Shrinking is the same step at a larger size: the unsettled variables become a level of their own,
 * which is solved in the same way.
 *
 * No choice here looks at the threads, the cache or the clock, so the result depends on none of them. */
#include "solver/levels.h"

#include "solver/working_set.h"

#include <math.h>

/* The dearer a kernel value is, the more work a working set should do with it. */
enum { LARGE_WORKING_SET = 512, SMALL_WORKING_SET = 256, MOST_STEPS_PER_VARIABLE = 50 };
/* Sparse columns are dear to pack again, and most of their rows become support vectors anyway. */
enum { WHOLE_SPARSE_SET = 1536 };
/* A working set is solved until its violation is this part of the whole level's. */
static const double INNER_REDUCTION = 0.2;
/* The unsettled variables become a level of their own once they are this part of all. */
static const double SHRINKING_SHARE = 0.4;
/* The part of the tolerance that the rounding of floats may take. */
static const double MOST_ROUNDING = 1.0 / 3;
/* Rough points only have to show which rows lie near the margin. They cannot, once their doubt is wider than it. */
static const double ROUGH_TOLERANCE = 0.5, MOST_ROUGH_DOUBT = 2;

static bool must_stop(Solver *solver) {
    return solver->stalled || solver->needs_precision || solver->iterations >= solver->most_iterations ||
           !run_continues(solver->run);
}

/* ---- The error of floats ---- */

static void count_error(Solver *solver, size_t variable, double from, double to) {
    if (solver->rounding && from != to) {
        double rounding = solver->rounding[variable];
        solver->error_squares += (to * to - from * from) * rounding * rounding;
        solver->error_sizes += (fabs(to) - fabs(from)) * rounding;
    }
}

static double slope_error(const Solver *solver) {
    return solver->is_rough ? 0 : solver->overlap * summed_rounding(solver->error_squares, solver->error_sizes);
}

static bool lacks_precision(const Solver *solver) {
    if (solver->is_rough)
        return !(rough_doubt((RoughSum){solver->error_squares, 0}, 0) <= MOST_ROUGH_DOUBT);
    return !(slope_error(solver) <= MOST_ROUNDING * solver->tolerance);
}

/* An RBF value's error shrinks with the value, so a few rows of the working set show how much of it is felt. */
static void measure_overlap(Solver *solver, const Level *level, size_t count) {
    if (!solver->rounding || level->submatrix->points->format.kernel.kind != KERNEL_RBF ||
        !form_is_plain(&solver->problem->form))
        return;
    double squares = 0;
    for (size_t r = 0; r < 4; r++) {
        const float *row = solver->smo.gram[r * count / 4];
        for (size_t c = 0; c < count; c++)
            squares += (double)row[c] * (double)row[c];
    }
    solver->overlap = sqrt(squares / (double)(4 * count));
}

static bool start_error(Solver *solver, Arena *arena, const Level *level) {
    const Points *points = level->submatrix->points;
    const KernelForm *form = &solver->problem->form;
    solver->error_squares = solver->error_sizes = 0;
    solver->overlap = 1;
    solver->is_rough = points->format.is_rough;
    solver->rounding = points->format.wide ? NULL : arena_buffer(arena, problem_size(solver->problem), sizeof(double));
    double coupling = 1, longest = 0;
    for (size_t i = 0; i < form->n_domains * form->n_domains; i++)
        coupling = fmax(coupling, fabs(form->coupling[i]));
    for (size_t i = 0; solver->rounding && i < level->submatrix->count; i++) {
        double length = point_length(points, level->submatrix->point_at[i]);
        longest = length > longest ? length : longest;
    }
    for (size_t i = 0; solver->rounding && i < level->submatrix->count; i++) {
        size_t point = level->submatrix->point_at[i], variable = level->variable_at[i];
        solver->rounding[variable] =
            solver->is_rough ? rough_spread(points, point)
                             : coupling * point_format_rounding(&points->format, point_length(points, point), longest);
        count_error(solver, variable, 0, level->variables.beta[i]);
    }
    return run_granted(solver->run, arena);
}

/* ---- Steps ---- */

/* Takes over the betas of `moved`, which stand at these positions, and updates every slope of the level.
 * `gram` is the level's whole kernel, if that is at hand. */
static void adopt_moves(Solver *solver, Level *level, const size_t *positions, const Variables *moved,
                        void *const *gram) {
    Arena arena = {0};
    size_t *changed = arena_buffer(&arena, moved->count, sizeof *changed), count = 0;
    double *weights = arena_buffer(&arena, moved->count, sizeof *weights);
    const void **rows = arena_buffer(&arena, gram ? moved->count : 0, sizeof *rows);
    if (run_granted(solver->run, &arena)) {
        for (size_t i = 0; i < moved->count; i++) {
            changed[count] = positions[i];
            weights[count] = level->variables.beta[positions[i]] - moved->beta[i];
            if (gram)
                rows[count] = gram[i];
            count += weights[count] != 0;
            level->variables.beta[positions[i]] = moved->beta[i];
        }
        if (count == 0)
            solver->stalled = true;
        else if (gram)
            solver->smo.routines->accumulate(rows, weights, count, 0, level->submatrix->count, level->variables.slope);
        else
            form_combine(solver->run, &solver->problem->form, level->submatrix, level->variable_at, changed, weights,
                         count, level->variables.slope);
    }
    arena_free(&arena);
}

static void solve_working_set(Solver *solver, Level *level, const WorkingSet *set, double tolerance, bool has_gram) {
    const KernelForm *form = &solver->problem->form;
    if (!has_gram && !solver->has_gram &&
        !form_gram(solver->run, form, level->submatrix, level->variable_at, set->positions, set->count,
                   solver->smo.gram))
        return;
    if (!has_gram)
        measure_overlap(solver, level, set->count);
    variables_pick(&solver->working, &level->variables, set->positions, set->count);
    size_t most =
        smaller_size(MOST_STEPS_PER_VARIABLE * set->count + 1000, solver->most_iterations - solver->iterations);
    solver->iterations += smo_solve(&solver->smo, &solver->working, tolerance, most);
    for (size_t i = 0; i < set->count; i++)
        count_error(solver, level->variable_at[set->positions[i]], level->variables.beta[set->positions[i]],
                    solver->working.beta[i]);
    if (lacks_precision(solver)) {
        solver->needs_precision = true; /* and this step, taken on noise, is dropped */
        return;
    }
    bool whole = set->count == level->submatrix->count && form->rank == 0; /* a low-rank part needs doubles */
    adopt_moves(solver, level, set->positions, &solver->working, whole ? solver->smo.gram : NULL);
}

/* The violation falls about geometrically, so progress is counted in its logarithm. */
static void report_progress(Solver *solver, double gap) {
    if (solver->first_gap == 0)
        solver->first_gap = gap;
    double progress = 0.95 * log(solver->first_gap / gap) / log(solver->first_gap / solver->problem->tolerance);
    if (progress > solver->progress && progress < 1) {
        run_advance(solver->run, (progress - solver->progress) * solver->problem->progress);
        solver->progress = progress;
    }
}

static bool solve_level(Solver *solver, Level *level);

static void solve_shrunk(Solver *solver, Level *level, const size_t *positions, size_t count) {
    Arena arena = {0};
    Submatrix submatrix;
    Level inner = {&submatrix, arena_buffer(&arena, count, sizeof(size_t)), variables_new(&arena, count)};
    bool ready = submatrix_of_some(solver->run, &submatrix, level->submatrix, positions, count) &&
                 run_granted(solver->run, &arena);
    if (ready) {
        for (size_t i = 0; i < count; i++)
            inner.variable_at[i] = level->variable_at[positions[i]];
        variables_pick(&inner.variables, &level->variables, positions, count);
        solve_level(solver, &inner);
    }
    submatrix_close(&submatrix);
    if (ready && solver->needs_precision) /* the slopes will be computed afresh */
        for (size_t i = 0; i < count; i++)
            level->variables.beta[positions[i]] = inner.variables.beta[i];
    else if (ready)
        adopt_moves(solver, level, positions, &inner.variables, NULL);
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

static size_t list_unsettled(const Variables *variables, const Violation *violations, size_t *positions) {
    size_t count = 0;
    for (size_t group = 0; group < variables_groups(variables); group++) {
        Variables members = variables_group(variables, group);
        size_t end = count + variables_unsettled(&members, violations[group], positions + count);
        for (size_t i = count; group > 0 && i < end; i++)
            positions[i] += group_start(variables, group);
        count = end;
    }
    return count;
}

/* Whether the stopping rule holds on the level's variables. */
static bool solve_level(Solver *solver, Level *level) {
    Arena arena = {0};
    WorkingSet set;
    size_t count = level->variables.count;
    size_t *unsettled = arena_buffer(&arena, count + 1, sizeof *unsettled);
    working_set_open(&set, &arena, solver->capacity, count);
    bool whole = count <= solver->capacity, solved = false;
    for (size_t round = 0; run_granted(solver->run, &arena); round++) {
        Violation violations[MOST_GROUPS] = {0};
        double gap = measure_violations(&level->variables, violations);
        double tolerance = solver->tolerance - fmin(slope_error(solver), solver->tolerance / 2);
        solved = gap < tolerance;
        if (solved || must_stop(solver))
            break;
        report_progress(solver, gap);
        if (solver->problem->shrinking && !whole && round > 0) {
            size_t n_unsettled = list_unsettled(&level->variables, violations, unsettled);
            if ((double)n_unsettled <= SHRINKING_SHARE * (double)count) {
                solve_shrunk(solver, level, unsettled, n_unsettled);
                continue;
            }
        }
        working_set_choose(&set, &level->variables, violations);
        solve_working_set(solver, level, &set, fmax(0.9 * tolerance, whole ? 0 : INNER_REDUCTION * gap),
                          whole && round > 0);
    }
    arena_free(&arena);
    return solved;
}

/* ---- The outermost level ---- */

static size_t working_set_capacity(const Submatrix *submatrix) {
    if (submatrix->points->format.layout == LAYOUT_SPARSE && submatrix->count <= WHOLE_SPARSE_SET)
        return submatrix->count;
    return smaller_size(submatrix->count, submatrix_is_cached(submatrix) ? LARGE_WORKING_SET : SMALL_WORKING_SET);
}

/* Sets the bounds, and moves from 0 to the start. */
static bool start_level(Solver *solver, Arena *arena, Level *level, const double *betas) {
    const Problem *problem = solver->problem;
    Variables *variables = &level->variables;
    size_t n_first = class_size(problem->matrix->classes, problem->first_class);
    size_t *positions = arena_buffer(arena, level->submatrix->count, sizeof *positions);
    double *start = arena_pick(arena, betas, level->variable_at, level->submatrix->count, sizeof *start);
    if (!run_granted(solver->run, arena))
        return false;
    bool at_zero = true;
    variables->count = level->submatrix->count;
    variables->has_tube = problem->has_tube;
    variables->tube = problem->tube;
    variables->has_groups = problem->keeps_class_sums;
    variables->split = problem->keeps_class_sums ? n_first : 0;
    for (size_t i = 0; i < variables->count; i++) {
        size_t variable = level->variable_at[i];
        positions[i] = i;
        variables->lower[i] = variable < n_first ? 0 : -problem->bound[variable];
        variables->upper[i] = variable < n_first ? problem->bound[variable] : 0;
        variables->beta[i] = 0;
        variables->slope[i] = problem->linear_term[variable] - problem->tube;
        at_zero &= start[i] == 0;
    }
    if (variables->count <= solver->capacity && !solver->has_gram)
        solver->has_gram = form_gram(solver->run, &problem->form, level->submatrix, level->variable_at, positions,
                                     variables->count, solver->smo.gram);
    if (!at_zero && run_ok(solver->run))
        adopt_moves(solver, level, positions, &(Variables){.count = variables->count, .beta = start},
                    solver->has_gram && problem->form.rank == 0 ? solver->smo.gram : NULL);
    return run_ok(solver->run);
}

bool level_solve(Solver *solver, Arena *arena, const Submatrix *submatrix, const size_t *variables, double *betas,
                 Level *level) {
    const PointFormat *format = &submatrix->points->format;
    *level = (Level){submatrix, arena_buffer(arena, submatrix->count, sizeof(size_t)),
                     variables_new(arena, submatrix->count)};
    if (!level->variable_at)
        return run_out_of_memory(solver->run);
    for (size_t i = 0; i < submatrix->count; i++)
        level->variable_at[i] = variables ? variables[i] : i;
    solver->capacity = working_set_capacity(submatrix);
    solver->working = variables_new(arena, solver->capacity);
    solver->tolerance = format->is_rough ? ROUGH_TOLERANCE : solver->problem->tolerance;
    solver->converged = solver->stalled = solver->needs_precision = false;
    solver->rounding = NULL;
    KeptGram *kept = submatrix->count <= solver->capacity && !format->wide && !variables ? solver->problem->kept : NULL;
    solver->has_gram = kept && kept->is_filled;
    if (solver->has_gram)
        solver->smo = kept->smo;
    else if (!smo_open(&solver->smo, kept ? &kept->arena : arena, format, solver->capacity))
        run_out_of_memory(solver->run);
    if (!run_granted(solver->run, arena) || !run_ok(solver->run) || !start_level(solver, arena, level, betas) ||
        !start_error(solver, arena, level))
        return false;
    if (kept) {
        kept->smo = solver->smo;
        kept->is_filled = true;
    }
    solver->converged = solve_level(solver, level);
    solver->needs_precision |= lacks_precision(solver) || (solver->stalled && !solver->converged && !format->wide);
    for (size_t i = 0; i < submatrix->count; i++)
        betas[level->variable_at[i]] = level->variables.beta[i];
    return run_ok(solver->run);
}

void level_read(const Solver *solver, const Level *level, Solution *solution) {
    const Problem *problem = solver->problem;
    const Variables *variables = &level->variables;
    Variables first = variables_group(variables, 0), second = variables_group(variables, variables->has_groups);
    solution->converged = solver->converged;
    solution->widened = level->submatrix->points->format.wide;
    solution->rho = variables_rho(&first);
    solution->margin = variables->has_groups ? (solution->rho - variables_rho(&second)) / 2 : 0;
    solution->rho -= solution->margin;
    solution->objective = 0;
    for (size_t i = 0; i < variables->count; i++) {
        size_t variable = level->variable_at[i];
        double linear_term =
            problem->linear_term[variable] + (variables->lower[i] < 0 ? problem->tube : -problem->tube);
        solution->objective -= variables->beta[i] * (linear_term + variables->slope[i]) / 2;
        if (solution->decisions)
            solution->decisions[variable] = linear_term - variables->slope[i] - solution->rho;
    }
}
