#include "solver/solver.h"

#include "base/dense.h"
#include "solver/coordinates.h"
#include "solver/newton.h"
#include "solver/screening.h"

#include <math.h>

/* Newton's method comes first up to so many features, and never comes past so many. */
enum { FEW_FEATURES = 256, MOST_FEATURES = 2500 };
enum { MOST_PASSES = 1000, SMO_ITERATIONS_PER_ROW = 50 };

static bool solve_whole(Solver *solver, bool is_double, Solution *solution) {
    const Problem *problem = solver->problem;
    Arena arena = {0};
    Submatrix submatrix;
    Level level;
    if (submatrix_of_pair(solver->run, &submatrix, problem->matrix, problem->first_class, problem->second_class,
                          is_double) &&
        level_solve(solver, &arena, &submatrix, NULL, (GramRoom){0}, solution->beta, &level))
        level_read(solver, &level, solution);
    run_granted(solver->run, &arena);
    submatrix_close(&submatrix);
    arena_free(&arena);
    return run_ok(solver->run);
}

static bool solve_by_smo(Solver *solver, Solution *solution) {
    solution->screened = (!solution->decisions || solver->problem->has_rough_decisions) &&
                         screening_suits(solver->problem) && solve_screened(solver, solution);
    return solution->screened || (run_ok(solver->run) && solve_whole(solver, false, solution) &&
                                  (!solver->needs_precision || solve_whole(solver, true, solution)));
}

static bool has_weights(const Problem *problem) {
    return problem->matrix->is_linear && form_is_plain(&problem->form) && !problem->keeps_class_sums &&
           isfinite(dense_sum(problem->bound, problem_size(problem)));
}

/* Coordinate descent is slow where C is large. So it gets the work of some of Newton's steps to show progress, each of
 * which is a pass and a factorisation. */
static double patience_for(const Primal *primal) {
    double rows = (double)primal->count,
           factoring = pow((double)primal->width, 3) / 16 / (primal->points->format.terms + 1);
    return primal->width > MOST_FEATURES ? MOST_PASSES * rows : 15 * (rows + factoring);
}

/* SMO finishes what both methods leave. */
static bool solve_by_weights(Solver *solver, Solution *solution) {
    Arena arena = {0};
    Primal primal;
    bool ok = primal_open(solver, &arena, solution->beta, &primal);
    if (ok && !solver->converged && primal.width > FEW_FEATURES)
        ok = descend_coordinates(&primal, patience_for(&primal));
    if (ok && !solver->converged && primal.width <= MOST_FEATURES)
        ok = solve_by_newton(&primal);
    if (ok)
        primal_read(&primal, solution);
    arena_free(&arena);
    return ok && (solver->converged || solver_must_stop(solver) || solve_by_smo(solver, solution));
}

/* SMO is the faster on few rows, unless they are badly scaled. */
static bool solve_linear(Solver *solver, Solution *solution) {
    size_t count = problem_size(solver->problem), most_iterations = solver->most_iterations;
    solution->screened = false;
    if (count <= WHOLE_SET) {
        solver->most_iterations = smaller_size(most_iterations, SMO_ITERATIONS_PER_ROW * count);
        if (!solve_by_smo(solver, solution))
            return false;
        solver->most_iterations = most_iterations;
        solver->stalled = solver->needs_precision = false;
    }
    return solver->converged || (count <= WHOLE_SET && solver->iterations >= most_iterations) ||
           solve_by_weights(solver, solution);
}

bool solve(Run *run, const Problem *problem, Solution *solution) {
    Solver solver = {.run = run, .problem = problem, .most_iterations = problem->most_iterations};
    if (!solver.most_iterations)
        solver.most_iterations = 10000000 + 10000 * problem_size(problem);
    if (!(has_weights(problem) ? solve_linear : solve_by_smo)(&solver, solution))
        return false;
    solution->iterations = solver.iterations;
    run_advance(run, (1 - solver.progress) * problem->progress);
    return (isfinite(solution->rho) && isfinite(solution->objective)) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the solution overflows; scale the features, or lower C");
}
