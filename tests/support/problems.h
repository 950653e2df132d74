/* Random dual problems, and a check of a solution that shares no code with the solver or the block kernel. */
#ifndef ACCGEN_TESTS_PROBLEMS_H
#define ACCGEN_TESTS_PROBLEMS_H

#include "base/random.h"
#include "solver/solver.h"

double uniform(Random *random, double least, double most);

/* Rows with `density` of their features set. The first `n_first` lie a little apart from the rest. */
Row *random_rows(Arena *arena, Random *random, size_t count, size_t n_first, size_t features, double density);

typedef struct {
    size_t rows, features;
    double density;
    KernelKind kind;
    double cost;
    bool varied; /* bounds, some of them 0, targets, and a kernel form */
    bool without_shrinking;
    double tolerance, cache;
    bool is_easy; /* few rows lie near the margin, and no decisions are asked for */
    bool has_start;
} Recipe;

typedef struct {
    double violation;       /* of the optimality conditions; infinite if a constraint is broken */
    double objective_error; /* relative */
    double decision_error;
    double objective;
    bool converged, widened, screened;
    uint64_t fingerprint; /* of the solution's bits */
} Verdict;

Verdict solve_and_check(const Recipe *recipe, uint64_t seed, size_t threads);

/* Has the library use this vector path. */
void choose_path(const char *name);

#endif
