#include "solver/primal.h"

#include "base/dense.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { VALUES_PER_TASK = 1 << 16, ROWS_AT_ONCE = 64 };

bool primal_open(Solver *solver, Arena *arena, double *beta, Primal *primal) {
    const Problem *problem = solver->problem;
    const Classes *classes = problem->matrix->classes;
    const Points *points = matrix_linear_points(solver->run, problem->matrix);
    size_t count = problem_size(problem), n_first = class_size(classes, problem->first_class);
    double *room = arena_array(arena, (problem->has_tube ? 4 : 3) * count, sizeof *room);
    if (!points || !run_granted(solver->run, arena))
        return false;
    *primal = (Primal){.solver = solver,
                       .points = points,
                       .count = count,
                       .n_first = n_first,
                       .first_points = {classes->starts[problem->first_class], classes->starts[problem->second_class]},
                       .width = points->format.features.count,
                       .tube = problem->tube,
                       .sum = dense_sum(beta, count),
                       .beta = beta,
                       .lower = room,
                       .upper = room + count,
                       .gains = room + 2 * count};
    for (size_t i = 0; i < count; i++) {
        primal->lower[i] = i < n_first && !problem->has_tube ? 0 : -problem->bound[i];
        primal->upper[i] = i < n_first ? problem->bound[i] : 0;
    }
    primal->variables = (Variables){count,
                                    beta,
                                    problem->has_tube ? room + 3 * count : primal->lower,
                                    primal->upper,
                                    primal->gains,
                                    problem->has_tube,
                                    problem->tube,
                                    .simd = points->format.simd};
    primal->weights = primal_vector(primal, arena);
    return run_granted(solver->run, arena) && primal_measure(primal);
}

typedef struct {
    const Primal *primal;
    const double *vector;
    double *products;
    size_t per_task;
} Product;

static void multiply_some(void *context, size_t task) {
    const Product *product = context;
    const Primal *primal = product->primal;
    size_t end = smaller_size(primal->count, (task + 1) * product->per_task);
    for (size_t i = task * product->per_task; i < end; i++)
        product->products[i] = primal_dot(primal, primal_row(primal, i), product->vector);
}

bool primal_multiply(const Primal *primal, const double *vector, double *products) {
    Product product = {primal, vector,
                       .per_task = divide_up(VALUES_PER_TASK, (size_t)primal->points->format.terms + 1)};
    product.products = products;
    return run_tasks(primal->solver->run, divide_up(primal->count, product.per_task), multiply_some, &product);
}

void primal_combine(const Primal *primal, const double *factors, double *sums) {
    const void *rows[ROWS_AT_ONCE];
    double weights[ROWS_AT_ONCE];
    for (size_t i = 0; i < primal->count;) {
        size_t n_rows = 0;
        for (; i < primal->count && n_rows < ROWS_AT_ONCE; i++) {
            if (factors[i] == 0)
                continue;
            PrimalRow row = primal_row(primal, i);
            if (row.slots)
                primal_add(primal, row, factors[i], sums);
            rows[n_rows] = row.values;
            weights[n_rows] = factors[i];
            n_rows += !row.slots;
        }
        primal->points->format.routines->accumulate(rows, weights, n_rows, 0, n_rows ? primal->width : 0, sums);
    }
}

/* How far a beta can move that way before it meets a bound or 0. Unless `takes_any`, only a free one moves. */
static double room_of(const Primal *primal, size_t i, double way, bool takes_any) {
    double beta = primal->beta[i];
    if (!takes_any && (beta == 0 || beta == primal->lower[i] || beta == primal->upper[i]))
        return 0;
    return beta * way < 0 ? fabs(beta) : way > 0 ? primal->upper[i] - beta : beta - primal->lower[i];
}

/* Many small moves disturb w least. What the sum's own rounding explains is left. */
static void restore_sum(const Primal *primal) {
    double lack = primal->sum, size = 0;
    for (size_t i = 0; i < primal->count; i++) {
        lack -= primal->beta[i];
        size += fabs(primal->beta[i]);
    }
    for (int round = 0; round < 3 && fabs(lack) > 1e-13 * size; round++) {
        double way = copysign(1, lack), room = 0;
        for (size_t i = 0; i < primal->count; i++)
            room += room_of(primal, i, way, round > 0);
        double part = fmin(1, fabs(lack) / room);
        for (size_t i = 0; i < primal->count; i++)
            primal->beta[i] =
                primal_clip(primal, i, primal->beta[i] + way * part * room_of(primal, i, way, round > 0), 0);
        lack = part < 1 ? 0 : lack - way * room;
    }
}

/* Under a large C, unscaled columns make w a small difference of huge sums, whose rounding can pass the tolerance. */
static bool weights_may_cancel(const Primal *primal) {
    double size = 0, longest = primal->points->longest;
    for (size_t i = 0; i < primal->count; i++)
        size += fabs(primal->beta[i]);
    return DBL_EPSILON * size * longest * longest > primal->solver->problem->tolerance / 100;
}

/* Keeps what each product and each sum loses, which doubles the precision (Ogita, Rump and Oishi 2005). */
static void sum_weights_closely(const Primal *primal) {
    Arena arena = {0};
    double *losses = arena_array(&arena, primal->width, sizeof *losses);
    for (size_t i = 0; losses && i < primal->count; i++) {
        PrimalRow row = primal->beta[i] != 0 ? primal_row(primal, i) : (PrimalRow){0};
        for (size_t entry = 0; entry < row.count; entry++) {
            size_t slot = row.slots ? (size_t)row.slots[entry] : entry;
            double product = primal->beta[i] * row.values[entry], before = primal->weights[slot];
            double sum = primal->weights[slot] = before + product, added = sum - before;
            losses[slot] +=
                (before - (sum - added)) + (product - added) + fma(primal->beta[i], row.values[entry], -product);
        }
    }
    for (size_t slot = 0; losses && slot < primal->width; slot++)
        primal->weights[slot] += losses[slot];
    run_granted(primal->solver->run, &arena);
    arena_free(&arena);
}

bool primal_measure(Primal *primal) {
    Solver *solver = primal->solver;
    restore_sum(primal);
    memset(primal->weights, 0, primal->width * sizeof(double));
    if (weights_may_cancel(primal))
        sum_weights_closely(primal);
    else
        primal_combine(primal, primal->beta, primal->weights);
    if (!run_ok(solver->run) || !primal_multiply(primal, primal->weights, primal->gains))
        return false;
    for (size_t i = 0; i < primal->count; i++)
        primal->gains[i] = solver->problem->linear_term[i] - primal->gains[i];
    Violation violation = variables_violation(&primal->variables);
    primal->gap = violation.top - violation.bottom;
    primal->offset = (violation.top + violation.bottom) / 2 - primal->tube; /* which SMO's gains have taken off */
    solver->converged = primal->gap < solver->problem->tolerance;
    solver_report_progress(solver, primal->gap);
    return run_continues(solver->run);
}

void primal_read(Primal *primal, Solution *solution) {
    for (size_t i = 0; i < primal->count; i++)
        primal->gains[i] -= primal->tube;
    variables_turn(&primal->variables, variables_violation(&primal->variables));
    solver_read(primal->solver, &primal->variables, NULL, solution);
    solution->widened = true;
}
