#include "solver/solver.h"

#include "solver/screening.h"

#include <math.h>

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

bool solve(Run *run, const Problem *problem, Solution *solution) {
    Solver solver = {.run = run, .problem = problem, .most_iterations = problem->most_iterations};
    if (!solver.most_iterations)
        solver.most_iterations = 10000000 + 10000 * problem_size(problem);
    solution->screened = !solution->decisions && screening_suits(problem) && solve_screened(&solver, solution);
    if (!solution->screened && (!run_ok(run) || !solve_whole(&solver, false, solution) ||
                                (solver.needs_precision && !solve_whole(&solver, true, solution))))
        return false;
    solution->iterations = solver.iterations;
    run_advance(run, (1 - solver.progress) * problem->progress);
    return (isfinite(solution->rho) && isfinite(solution->objective)) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the solution overflows; scale the features, or lower C");
}
