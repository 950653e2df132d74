/* Finds the decision values that a pair's sigmoid is fitted to. */
#ifndef ACCGEN_FIT_CALIBRATE_H
#define ACCGEN_FIT_CALIBRATE_H

#include "fit/plan.h"
#include "predict/probability.h"
#include "solver/solver.h"

enum { CALIBRATION_FOLDS = 5 };

typedef struct {
    const Plan *plan;
    const Pair *pair;
    const Problem *problem;
    const Solution *solution; /* with its decisions */
} Solved;

/* Uses held-out decision values. Where a class has too few rows for that, or the sigmoid would slope the wrong way, it
 * uses those of training. The result always has a < 0. */
bool calibrate_pair(Run *run, Arena *arena, const Solved *solved, uint64_t seed, Sigmoid *sigmoid);

#endif
