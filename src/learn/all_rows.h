/* Carries the fit on from the sample to all the rows, under the one prior that the sample has chosen. Each part's
 * variance follows the evidence of all of them, by MacKay's rule. */
#ifndef ACCGEN_LEARN_ALL_ROWS_H
#define ACCGEN_LEARN_ALL_ROWS_H

#include "learn/evidence.h"
#include "learn/sample.h"
#include "learn/sums.h"

/* What the sources say: a model's values, plus those of weights on the basis. */
typedef struct {
    Model model;
    Lines weights;
} Guide;

typedef struct {
    const Training *training;
    const LargeTable *table; /* or NULL */
    const Guide *guide;
    double megabytes, progress;
} AllRows;

/* Moves `weights`, the posterior's slope, and the basis's variances, which come with its prior's. */
bool fit_all_rows(Run *run, const AllRows *rows, Basis *basis, Posterior *posterior, const Lines *weights);

#endif
