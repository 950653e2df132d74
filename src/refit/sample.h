/* The rows of a large table that its model is first trained on. */
#ifndef ACCGEN_REFIT_SAMPLE_H
#define ACCGEN_REFIT_SAMPLE_H

#include "data/dataset.h"

/* How many means a pair of classes should have, where a table has so many rows and classes. A regression has one. */
size_t means_per_pair(size_t n_rows, size_t n_classes);

/* Replaces each class's number of rows by the share of them that is taken. All are 1 unless the table is large. */
void sample_shares(double *sizes, size_t n_classes);

/* Rows keep their order, and those of a class that is taken more often weigh less. */
bool sample_large_table(Run *run, Arena *arena, const Dataset *data, Dataset *sample);

#endif
