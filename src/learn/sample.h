/* Of a large table, only a sample is held. It settles the basis and the priors, and the other rows give sums. */
#ifndef ACCGEN_LEARN_SAMPLE_H
#define ACCGEN_LEARN_SAMPLE_H

#include "data/dataset.h"

typedef struct {
    const double *shares; /* per row that is held: the share of its class that is */
    const Dataset *data;  /* all the rows; or NULL, and they lie in blocks */
    accgen_summer summer;
    void *user;
} LargeTable;

/* Replaces each class's number of rows by the share of them to hold. A rare class has a larger one. */
void sample_shares(double *sizes, size_t n_classes);

/* Whether the row at this place in its class is held. */
bool sample_takes(uint64_t seed, size_t place, double share);

/* The rows to hold, and for each its class's share. `shares` is NULL if they are all the rows. */
bool sample_dataset(Run *run, Arena *arena, const Dataset *data, uint64_t seed, Dataset *sample, const double **shares);

#endif
