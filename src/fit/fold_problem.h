/* The problem that a pair's folds are solved on, once the pair itself has been. A row far outside the margin is a
 * vector in no fold, and holding it out changes nothing. So a large pair's folds leave such rows out. */
#ifndef ACCGEN_FIT_FOLD_PROBLEM_H
#define ACCGEN_FIT_FOLD_PROBLEM_H

#include "fit/plan.h"

typedef struct {
    const Plan *plan;
    const Pair *pair;
    const Problem *problem;
    const Solution *solution; /* with its decisions */
    size_t n_sampled;         /* as in the FitTask */
} Solved;

typedef struct {
    Pair pair; /* its start is the solution */
    Problem problem;
    size_t *variables; /* of the whole pair, rising */
    size_t starts[3];
    Classes classes;
    KernelMatrix matrix;
    bool has_matrix;
} FoldProblem;

/* fold_problem_close must follow even if this fails. */
bool fold_problem_open(Run *run, Arena *arena, const Solved *solved, FoldProblem *folds);
void fold_problem_close(FoldProblem *folds);

#endif
