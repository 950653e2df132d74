/* L-BFGS (Liu and Nocedal 1989) from a given estimate of the inverse curvature, for smooth convex functions. */
#ifndef ACCGEN_LEARN_SOLVER_H
#define ACCGEN_LEARN_SOLVER_H

#include "kernel/lines.h"

/* Points, gradients and steps are lines of one shape. A callback leaves its failure in the run. */
typedef struct {
    void *context;
    double (*evaluate)(void *context, const Lines *point, const Lines *gradient);
    void (*precondition)(void *context, const Lines *gradient, const Lines *step);
    double tolerance, relative_tolerance; /* of what a further step would gain */
    size_t most_steps;
    double least_scale; /* it gives up if the estimate of the inverse curvature must be cut to a smaller part */
} Objective;

typedef struct {
    double value;
    size_t steps;
    bool has_converged, has_given_up;
} Minimum;

/* Moves the point. */
bool minimise(Run *run, const Objective *objective, const Lines *point, Minimum *minimum);

#endif
