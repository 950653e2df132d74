/* What is fitted to held-out decision values: sigmoids, and the offset of a lopsided pair. */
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
    size_t n_sampled;         /* as in the FitTask */
} Solved;

/* Uses held-out decision values. Where a class has too few rows for that, or the sigmoid would slope the wrong way, it
 * uses those of training. The result always has a < 0. */
bool calibrate_pair(Run *run, Arena *arena, const Solved *solved, uint64_t seed, Sigmoid *sigmoid);

/* For a regression: the mean size of its held-out errors, less the wildest, as LIBSVM has it. */
bool measure_noise(Run *run, Arena *arena, const Solved *solved, uint64_t seed, double *noise);

/* For one class: the middles of the fifths of the negative decision values, and of the others. False if either are
 * under five. */
bool find_density_marks(Run *run, Arena *arena, const Solved *solved, double *marks);

/* Whether the pair has too few rows for a sigmoid of its own, and shares one with the other such pairs. */
bool shares_sigmoid(const Plan *plan, size_t first, size_t second);

/* Sets margins[pair_entry] to the held-out y f(x) of each of the data's own rows that can be held out. */
bool hold_out_margins(Run *run, Arena *arena, const Solved *solved, uint64_t seed, double *margins);

/* An SVM fits a small class's rows far better than new ones, so its boundary lies too near them. This centres the two
 * classes' held-out margins, which are NaN where there is none, and returns what that takes off f. */
double centre_margins(const Plan *plan, const Pair *pair, double *margins);

/* The slope s under which 1 / (1 + the sum of exp(-s margin)) best predicts that a row is right. */
double shared_slope(const Plan *plan, const double *margins);

#endif
