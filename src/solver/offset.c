#include "solver/offset.h"

#include <math.h>

enum { MOST_ROUNDS = 200 };

/* Moves the free betas first, and the others only if it must. Returns the part that found no room. */
static double add_to_sum(const Problem *problem, size_t n_first, size_t count, double *beta, double change) {
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count && change != 0; i++) {
            double lower = i < n_first ? 0 : -problem->bound[i], upper = i < n_first ? problem->bound[i] : 0;
            double moved = fmin(upper, fmax(lower, beta[i] + change));
            if (pass == 1 || (beta[i] > lower && beta[i] < upper)) {
                change = moved == beta[i] + change ? 0 : change - (moved - beta[i]);
                beta[i] = moved;
            }
        }
    }
    return change;
}

bool solve_anchored(Run *run, const Problem *problem, double anchor, double softness, Solution *solution) {
    size_t n_first = class_size(problem->matrix->classes, problem->first_class), count = problem_size(problem);
    Problem part = *problem;
    part.progress = 0;
    /* The miss falls as the sum rises. Steps double until they have bracketed its zero, and then halve the bracket. */
    double sum = 0, low = -INFINITY, high = INFINITY, step = 0;
    size_t iterations = 0;
    size_t round = 0;
    for (; round < MOST_ROUNDS; round++) {
        if (!solve(run, &part, solution))
            return false;
        iterations += solution->iterations;
        double miss = -solution->rho - anchor - softness * sum;
        *(miss > 0 ? &low : &high) = sum;
        if (fabs(miss) < problem->tolerance || (high - low) * (1 + softness) < problem->tolerance * 1e-3)
            break;
        step = round ? 2 * step : fabs(miss) / (1 + softness);
        double change = isfinite(high - low) ? (low + high) / 2 - sum : copysign(step, miss);
        double made = change - add_to_sum(problem, n_first, count, solution->beta, change);
        if (made == 0)
            break;
        sum += made;
    }
    double rho = -anchor - softness * sum;
    for (size_t i = 0; i < count; i++)
        solution->decisions[i] += solution->rho - rho;
    solution->objective += sum * (anchor + softness * sum / 2);
    solution->rho = rho;
    solution->converged &= round < MOST_ROUNDS;
    solution->iterations = iterations;
    run_advance(run, problem->progress);
    return true;
}
