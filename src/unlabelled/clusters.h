/* Weighted k-means from squared distances alone. */
#ifndef ACCGEN_UNLABELLED_CLUSTERS_H
#define ACCGEN_UNLABELLED_CLUSTERS_H

#include "base/random.h"
#include "base/run.h"

typedef struct {
    size_t count, n_free;  /* each row after the free ones stays in a cluster of its own, which gives no pick */
    const double *squares; /* between all rows */
    const double *weights; /* per row, above 0 */
} Clustering;

/* Forms `wanted` further clusters, and picks the free row at the centre of each. No row is picked twice. */
bool pick_centres(Run *run, const Clustering *problem, size_t wanted, Random random, size_t *picks);

#endif
