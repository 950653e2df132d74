/* A problem with the linear kernel, seen through its weights w = sum beta_i x_i. A step then costs a row's length, and
 * no kernel value is ever made. All is in double. */
#ifndef ACCGEN_SOLVER_PRIMAL_H
#define ACCGEN_SOLVER_PRIMAL_H

#include "solver/levels.h"

typedef struct {
    Solver *solver;
    const Points *points;
    size_t count, n_first, first_points[2]; /* of the two classes */
    size_t width;                           /* of w */
    double tube, sum;                       /* the second is what the betas must add up to */
    double *beta, *lower, *upper;           /* with a tube, the bounds take in both sides */
    Variables variables;                    /* the same, as SMO sees them */
    /* What primal_measure finds. */
    double *weights;
    double *gains;      /* linear_term - x.w */
    double gap, offset; /* the greatest violation, and the gain in the middle of it */
} Primal;

/* Borrows the betas, and measures them. */
bool primal_open(Solver *solver, Arena *arena, double *beta, Primal *primal);

/* Puts the betas' sum right, and works all else out afresh from them. Sets solver->converged. */
bool primal_measure(Primal *primal);

/* Ends its use. */
void primal_read(Primal *primal, Solution *solution);

/* Zeros, padded for primal_dot. NULL if memory fails. */
static inline double *primal_vector(const Primal *primal, Arena *arena) {
    return arena_array(arena, primal->width + MAX_LANES, sizeof(double));
}

/* products[i] = x_i . vector */
bool primal_multiply(const Primal *primal, const double *vector, double *products);
/* sums += factors[i] x_i */
void primal_combine(const Primal *primal, const double *factors, double *sums);

/* One variable's row. */
typedef struct {
    const double *values;
    const int32_t *slots; /* NULL if it is dense */
    size_t count;
} PrimalRow;

static inline size_t primal_point(const Primal *primal, size_t variable) {
    return variable < primal->n_first ? primal->first_points[0] + variable
                                      : primal->first_points[1] + variable - primal->n_first;
}

static inline PrimalRow primal_row(const Primal *primal, size_t variable) {
    const Points *points = primal->points;
    size_t point = primal_point(primal, variable);
    const double *values = points->values;
    if (!points->starts)
        return (PrimalRow){values + point * primal->width, NULL, primal->width};
    size_t first = points->starts[point];
    return (PrimalRow){values + first, points->slots + first, points->starts[point + 1] - first};
}

static inline double primal_dot(const Primal *primal, PrimalRow row, const double *vector) {
    if (!row.slots)
        return primal->points->format.routines->dot(row.values, vector, row.count);
    double sums[4] = {0};
    size_t entry = 0;
    for (; entry + 4 <= row.count; entry += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += row.values[entry + lane] * vector[row.slots[entry + lane]];
    for (; entry < row.count; entry++)
        sums[0] += row.values[entry] * vector[row.slots[entry]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static inline void primal_add(const Primal *primal, PrimalRow row, double factor, double *sums) {
    if (!row.slots)
        primal->points->format.routines->accumulate((const void *[]){row.values}, &factor, 1, 0, row.count, sums);
    for (size_t entry = 0; row.slots && entry < row.count; entry++)
        sums[row.slots[entry]] += factor * row.values[entry];
}

/* The beta within its bounds that is nearest to `wanted`, once the tube has pulled that towards 0 by `pull`. */
static inline double primal_clip(const Primal *primal, size_t variable, double wanted, double pull) {
    double above = wanted > pull ? wanted : pull, below = wanted < -pull ? wanted : -pull;
    double beta = (above - pull) + (below + pull), lower = primal->lower[variable], upper = primal->upper[variable];
    beta = beta > lower ? beta : lower;
    return beta < upper ? beta : upper;
}

#endif
