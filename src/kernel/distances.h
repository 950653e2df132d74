/* Squared distances between rows, from the block kernel, and so only to its rounding. */
#ifndef ACCGEN_KERNEL_DISTANCES_H
#define ACCGEN_KERNEL_DISTANCES_H

#include "base/run.h"
#include "data/rows.h"

/* out[r * n_columns + c] = |rows[r] - columns[c]|^2 */
bool squared_distances(Run *run, const Row *rows, size_t n_rows, const Row *columns, size_t n_columns, double *out);

#endif
