#include "solver/screening.h"

#include "base/ranking.h"
#include "kernel/quantised_points.h"

#include <math.h>
#include <string.h>

enum { LEAST_ROWS = 1000, MOST_EXACT_ROUNDS = 4 };
/* In tolerances. */
enum { LEAST_TUBE = 10 };
/* The first sample has at most this many rows, and at most this part of all. Each further one has twice as many. */
enum { FIRST_SAMPLE = 1000, QUARTER = 4 };
/* So few candidates are solved exactly at once. */
enum { FEW_CANDIDATES = 500 };
/* A row may become a candidate this near the margin: for a sample's solve, the last quantised one, and the exact one.
 */
static const double NEAR_FOR_SAMPLE = 0.1, NEAR_FOR_ALL = 0.2, NEAR_MARGIN = 0.3;
/* One this far outside is not measured for the next quantised solve. */
static const double FAR_FOR_SAMPLE = 1;
/* Of the rows that the exact solve leaves out, those this near are the likeliest to violate its margin. */
static const double CHECKED_FIRST = 0.5;
/* Of a quarter of the rows, a greater part is candidates than of all. */
static const double QUARTER_EXCESS = 1.25;

typedef struct {
    Solver *solver;
    Solution *solution;
    const Points *quantised, *exact;
    size_t count, n_first;
    double margin, tolerance; /* the second is in units of the first, as the slacks are */
    double *slacks; /* per variable: how far outside the margin, or inside a tube, it last lay; infinite until it joins
                       the sample */
    bool *is_checked;                 /* per variable: whether it has been judged under the last exact solution */
    size_t *candidates, n_candidates; /* variables, rising */
    size_t *others, n_others;         /* the variables that are to be measured */
    size_t *vectors, n_vectors;       /* the variables whose beta is not 0 */
    double *weights;                  /* per vector: -beta */
    double squared_norm;              /* of their function: beta' K' beta */
    Ranked *nearest;                  /* room for ranking */
    GramRoom room;
} Screening;

/* A tube is narrow beside the doubt of slow products of bytes, which have one bit less. */
static bool has_clear_margin(const Problem *problem) {
    if (!problem->has_tube)
        return class_size(problem->matrix->classes, problem->second_class) > 0;
    return problem->tube > LEAST_TUBE * problem->tolerance &&
           !problem->matrix->first.points.format.byte_routines->is_slow;
}

bool screening_suits(const Problem *problem) {
    return matrix_suits_screening(problem->matrix) && has_clear_margin(problem) && !problem->keeps_class_sums &&
           problem_size(problem) >= LEAST_ROWS;
}

static size_t point_of(const Screening *screening, size_t variable) {
    const Problem *problem = screening->solver->problem;
    const size_t *starts = problem->matrix->classes->starts;
    return variable < screening->n_first ? starts[problem->first_class] + variable
                                         : starts[problem->second_class] + variable - screening->n_first;
}

static FormPoints points_of(const Screening *screening, Arena *arena, const Points *points, const size_t *variables,
                            size_t count) {
    size_t *list = arena_buffer(arena, count, sizeof *list);
    for (size_t i = 0; list && i < count; i++)
        list[i] = point_of(screening, variables[i]);
    return (FormPoints){{points, list, 0, count}, variables};
}

static bool can_move(const Screening *screening, size_t variable) {
    return screening->solver->problem->bound[variable] > 0;
}

static void note_gain(const Screening *screening, size_t variable, double gain) {
    const Problem *problem = screening->solver->problem;
    double residual = gain + screening->solution->rho;
    screening->slacks[variable] = problem->has_tube               ? 1 - fabs(residual) / problem->tube
                                  : variable < screening->n_first ? -residual
                                                                  : residual;
    if (screening->solution->decisions)
        screening->solution->decisions[variable] = problem->linear_term[variable] - residual;
}

/* ---- Candidates ---- */

static void list_candidates(Screening *screening, double near) {
    screening->n_candidates = 0;
    for (size_t i = 0; i < screening->count; i++)
        if (screening->solution->beta[i] != 0 || (can_move(screening, i) && !(screening->slacks[i] >= near)))
            screening->candidates[screening->n_candidates++] = i;
}

/* The vectors and violators, and up to as many again that are near: in an easy pair, most rows are. */
static void choose_candidates(Screening *screening, double near) {
    list_candidates(screening, screening->tolerance);
    size_t most = 2 * screening->n_candidates + FEW_CANDIDATES / 5 - screening->n_vectors;
    size_t n_near = 0;
    for (size_t i = 0; i < screening->count; i++)
        if (screening->solution->beta[i] == 0 && can_move(screening, i) && screening->slacks[i] < near)
            screening->nearest[n_near++] = (Ranked){-screening->slacks[i], i};
    if (n_near > most) {
        ranking_select(screening->nearest, n_near, most);
        near = -screening->nearest[most].key;
    }
    list_candidates(screening, near);
}

static void take_solution(Screening *screening, const Level *level) {
    level_read(screening->solver, level, screening->solution);
    screening->n_vectors = 0;
    screening->squared_norm = 0;
    for (size_t i = 0; i < screening->n_candidates; i++) {
        size_t variable = screening->candidates[i];
        double beta = level->variables.beta[i], gain = plain_gain(&level->variables, i);
        note_gain(screening, variable, gain);
        screening->squared_norm += beta * (screening->solver->problem->linear_term[variable] - gain);
        screening->vectors[screening->n_vectors] = variable;
        screening->weights[screening->n_vectors] = -beta;
        screening->n_vectors += beta != 0;
    }
}

/* Most candidates are vectors, so their kernel is best computed whole, with its symmetry. A lone pair's may take as
 * much memory as its rows do in doubles, and 32 MB more. */
static GramRoom room_for_candidates(Arena *arena, const Problem *problem) {
    const Points *points = &problem->matrix->first.points;
    size_t count = problem_size(problem);
    double values = 2.0 * (double)count * (double)points->format.features.count + (1 << 23);
    return gram_room(arena, points,
                     problem->matrix->is_reused ? WHOLE_SET_OF_VECTORS : smaller_size(count, (size_t)sqrt(values)));
}

/* Returns whether screening should go on. */
static bool solve_candidates(Screening *screening, const Points *points) {
    Solver *solver = screening->solver;
    Arena arena = {0};
    Submatrix submatrix;
    Level level;
    Selection members = points_of(screening, &arena, points, screening->candidates, screening->n_candidates).points;
    if (!run_granted(solver->run, &arena))
        return false;
    bool solved = submatrix_of_points(solver->run, &submatrix, solver->problem->matrix, members) && members.count > 0 &&
                  level_solve(solver, &arena, &submatrix, screening->candidates, screening->room,
                              screening->solution->beta, &level);
    if (solved)
        take_solution(screening, &level);
    submatrix_close(&submatrix);
    arena_free(&arena);
    return solved && solver->converged && !solver->needs_precision && screening->n_vectors > 0;
}

/* ---- The other rows ---- */

static void list_others(Screening *screening, double farthest) {
    screening->n_others = 0;
    for (size_t i = 0, next = 0; i < screening->count; i++) {
        if (next < screening->n_candidates && screening->candidates[next] == i)
            next++;
        else if (can_move(screening, i) && !(screening->slacks[i] > farthest))
            screening->others[screening->n_others++] = i;
    }
}

/* These kernel values are used once, and so pass the cache by. */
static bool measure_others(const Screening *screening, const Points *points) {
    Run *run = screening->solver->run;
    size_t count = screening->n_others;
    if (count == 0)
        return true;
    Arena arena = {0};
    FormPoints others = points_of(screening, &arena, points, screening->others, count);
    double *gains =
        arena_pick(&arena, screening->solver->problem->linear_term, screening->others, count, sizeof *gains);
    FormPoints vectors = points_of(screening, &arena, points, screening->vectors, screening->n_vectors);
    bool ok = run_granted(run, &arena) &&
              form_sums(run, &screening->solver->problem->form, vectors, screening->weights, others, gains);
    for (size_t i = 0; ok && i < count; i++)
        note_gain(screening, screening->others[i], gains[i]);
    arena_free(&arena);
    return ok;
}

static bool measure_quantised(Screening *screening, double farthest) {
    list_others(screening, farthest);
    return measure_others(screening, screening->quantised);
}

/* Under a form, each domain sees a function of its own, which the greatest coupling bounds. */
static QuantisedSum quantised_sum_of_vectors(const Screening *screening) {
    double coupling = screening->solver->rounding.coupling;
    QuantisedSum sum = {0};
    for (size_t v = 0; v < screening->n_vectors; v++)
        quantised_sum_add(&sum, coupling * screening->weights[v],
                          quantised_spread(screening->quantised, point_of(screening, screening->vectors[v])));
    sum.squared_norm = coupling * screening->squared_norm;
    return sum;
}

/* Whether its slack, if that is quantised, may hide a violation. */
static bool may_violate(const Screening *screening, QuantisedSum sum, size_t variable) {
    double error_bound =
        quantised_error_bound(sum, quantised_spread(screening->quantised, point_of(screening, variable)));
    return !(screening->slacks[variable] > error_bound / screening->margin + screening->tolerance);
}

static void list_unchecked(Screening *screening, double farthest, QuantisedSum sum, bool only_unsure) {
    list_others(screening, farthest);
    size_t kept = 0;
    for (size_t i = 0; i < screening->n_others; i++) {
        size_t variable = screening->others[i];
        if (!screening->is_checked[variable] && may_violate(screening, sum, variable) == only_unsure)
            screening->others[kept++] = variable;
    }
    screening->n_others = kept;
}

/* Rho may lie anywhere in the candidates' gap, so a row has to clear the margin by the tolerance. One that was in doubt
 * under the last solution is measured exactly at once. */
static bool check_others(Screening *screening, double farthest) {
    QuantisedSum sum = quantised_sum_of_vectors(screening);
    list_unchecked(screening, farthest, sum, false);
    if (!measure_others(screening, screening->quantised))
        return false;
    for (size_t i = 0; i < screening->n_others; i++)
        screening->is_checked[screening->others[i]] = !may_violate(screening, sum, screening->others[i]);
    list_unchecked(screening, farthest, sum, true);
    bool outside = measure_others(screening, screening->exact);
    for (size_t i = 0; i < screening->n_others; i++) {
        screening->is_checked[screening->others[i]] = true;
        outside &= screening->slacks[screening->others[i]] >= screening->tolerance;
    }
    return outside;
}

/* The nearest go first, since a violator calls for another solve, which outdates every check. */
static bool others_are_outside(Screening *screening) {
    memset(screening->is_checked, 0, screening->count * sizeof *screening->is_checked);
    return check_others(screening, CHECKED_FIRST) && check_others(screening, INFINITY);
}

/* ---- The steps ---- */

/* Both classes have a row in every sample. */
static void widen_sample(Screening *screening, size_t stride) {
    for (size_t i = 0; i < screening->count; i++)
        if ((i % stride == 0 || i == screening->n_first) && screening->slacks[i] == INFINITY)
            screening->slacks[i] = 0;
}

/* With this part of the rows as candidates, screening costs what it saves. Quantised values take their time for every
 * row and exact ones for the candidates, so the part is smaller where products of bytes are slow. A tube with many rows
 * outside is narrow beside their doubt, and needs several exact solves. The figures were found by timing. */
static double most_candidates(const Screening *screening) {
    if (screening->exact->format.byte_routines->is_slow)
        return 0.37;
    double most = screening->count <= screening->room.capacity ? 1 : 0.75;
    return screening->solver->problem->has_tube ? 0.72 * most : most;
}

/* The part that is candidates falls as the sample grows, so small samples are not judged. */
static bool has_too_many_candidates(const Screening *screening, size_t stride) {
    double most = most_candidates(screening) * (stride == QUARTER ? QUARTER_EXCESS : 1);
    return stride <= QUARTER && (double)(screening->n_candidates * stride) > most * (double)screening->count;
}

/* Ends with a solution on every second row. Each sample's solution tells which of the next one's rows matter. */
static bool solve_samples(Screening *screening) {
    size_t stride = QUARTER;
    while (screening->count / stride > FIRST_SAMPLE)
        stride *= 2;
    widen_sample(screening, stride);
    list_candidates(screening, 1);
    while (solve_candidates(screening, screening->quantised)) {
        stride /= 2;
        if (stride == 1)
            return true;
        widen_sample(screening, stride);
        if (!measure_quantised(screening, FAR_FOR_SAMPLE))
            return false;
        choose_candidates(screening, NEAR_FOR_SAMPLE);
        if (has_too_many_candidates(screening, stride))
            return false;
    }
    return false;
}

/* A start that the caller gives stands in for the samples. */
static bool solve_some(Screening *screening) {
    for (size_t i = 0; i < screening->count; i++)
        screening->slacks[i] = INFINITY;
    list_candidates(screening, 1);
    if (screening->n_candidates == 0)
        return solve_samples(screening);
    return !has_too_many_candidates(screening, 1) && solve_candidates(screening, screening->quantised);
}

static bool find_candidates(Screening *screening) {
    if (!solve_some(screening))
        return false;
    widen_sample(screening, 1);
    if (!measure_quantised(screening, FAR_FOR_SAMPLE))
        return false;
    choose_candidates(screening, NEAR_FOR_ALL);
    if (screening->n_candidates <= FEW_CANDIDATES)
        return true;
    if (!solve_candidates(screening, screening->quantised) || !measure_quantised(screening, INFINITY))
        return false;
    choose_candidates(screening, NEAR_MARGIN);
    return true;
}

static bool finish_exactly(Screening *screening) {
    for (size_t round = 0; round < MOST_EXACT_ROUNDS && solve_candidates(screening, screening->exact); round++) {
        if (others_are_outside(screening))
            return true;
        if (!run_ok(screening->solver->run))
            return false;
        choose_candidates(screening, NEAR_MARGIN);
    }
    return false;
}

/* Rows with a bound of 0 take no part, and still get their decisions. */
static bool measure_left_out(Screening *screening) {
    screening->n_others = 0;
    for (size_t i = 0; i < screening->count; i++)
        if (!can_move(screening, i))
            screening->others[screening->n_others++] = i;
    return measure_others(screening, screening->exact);
}

bool solve_screened(Solver *solver, Solution *solution) {
    const Problem *problem = solver->problem;
    size_t count = problem_size(problem);
    Arena arena = {0};
    Screening screening = {.solver = solver,
                           .solution = solution,
                           .quantised = matrix_quantised_points(solver->run, problem->matrix),
                           .exact = &problem->matrix->first.points,
                           .count = count,
                           .n_first = class_size(problem->matrix->classes, problem->first_class),
                           .margin = problem_margin(problem),
                           .tolerance = problem->tolerance / problem_margin(problem),
                           .slacks = arena_buffer(&arena, count, sizeof(double)),
                           .is_checked = arena_buffer(&arena, count, sizeof(bool)),
                           .candidates = arena_buffer(&arena, count, sizeof(size_t)),
                           .others = arena_buffer(&arena, count, sizeof(size_t)),
                           .vectors = arena_buffer(&arena, count, sizeof(size_t)),
                           .weights = arena_buffer(&arena, count, sizeof(double)),
                           .nearest = arena_buffer(&arena, count, sizeof(Ranked)),
                           .room = room_for_candidates(&arena, problem)};
    const double *start = arena_copy(&arena, solution->beta, count, sizeof *start);
    bool found = screening.quantised && run_granted(solver->run, &arena) && find_candidates(&screening);
    if (!found && start) { /* a sample's solution is a worse start than none: many of its vectors would not stay */
        memcpy(solution->beta, start, count * sizeof *start);
        solver->iterations = 0;
    }
    bool solved = found && finish_exactly(&screening) && (!solution->decisions || measure_left_out(&screening));
    arena_free(&arena);
    return solved;
}
