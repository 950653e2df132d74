/* Chooses the rows whose labels would leave a Gaussian process the least variance at the other rows. */
#ifndef ACCGEN_UNLABELLED_LEAST_VARIANCE_H
#define ACCGEN_UNLABELLED_LEAST_VARIANCE_H

#include "kernel/lines.h"

typedef struct {
    Lines covariance;    /* of the function, between all rows */
    size_t n_unlabelled; /* these come first */
    double *noises;      /* per row: its label's variance about the function, above 0 */
    double *weights;     /* per row: how much the function's variance there counts */
} Experiment;

/* Picks `wanted` unlabelled rows, each the best beside the earlier ones. Then, `n_exchanges` times, the oldest pick
 * gives way to the best row beside the others, which may be itself. No row is picked twice. */
bool least_variance_pick(Run *run, const Experiment *experiment, size_t wanted, size_t n_exchanges, size_t *picks);

#endif
