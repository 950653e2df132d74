/* What is fitted to held-out decision values: sigmoids, and a regression's noise. */
#ifndef ACCGEN_FIT_CALIBRATE_H
#define ACCGEN_FIT_CALIBRATE_H

#include "fit/fold_problem.h"
#include "predict/probability.h"
#include "solver/solver.h"

enum { CALIBRATION_FOLDS = 5 };

/* Uses held-out decision values. Where a class has too few rows for that, or the sigmoid would slope the wrong way, it
 * uses those of training. The result always has a < 0. */
bool calibrate_pair(Run *run, Arena *arena, const Solved *solved, uint64_t seed, Sigmoid *sigmoid);

/* For a regression: the mean size of its held-out errors, less the wildest, as LIBSVM has it. */
bool measure_noise(Run *run, Arena *arena, const Solved *solved, uint64_t seed, double *noise);

/* For one class: the middles of the fifths of the negative decision values, and of the others. False if either are
 * under five. */
bool find_density_marks(Run *run, Arena *arena, const Solved *solved, double *marks);

#endif
