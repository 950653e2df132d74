/* A blended source holds no row. But a mean of k rows that are all in the data is the mean of k of its neighbours
 * there, and among many features a row lies oddly near to the mean that it is in. */
#ifndef ACCGEN_TRANSFER_MEASURE_OVERLAP_OF_MEANS_H
#define ACCGEN_TRANSFER_MEASURE_OVERLAP_OF_MEANS_H

#include "transfer/request.h"

/* About how many of the data's rows are in the source's means, or 0 if chance explains those that are found. */
size_t count_rows_in_means(Run *run, Arena *arena, const Dataset *data, const Source *source);

#endif
