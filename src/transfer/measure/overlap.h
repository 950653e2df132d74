/* Whether a source was trained on the rows that are to judge it. Such a source seems to help, even on random labels. */
#ifndef ACCGEN_TRANSFER_MEASURE_OVERLAP_H
#define ACCGEN_TRANSFER_MEASURE_OVERLAP_H

#include "transfer/sources/request.h"

/* Per source: how many of the data's rows are among its vectors, or 0 if chance explains those. The data must have
 * the request's columns. Warns of each. NULL on failure. */
const size_t *overlap_find(Run *run, Arena *arena, const Request *request, const Dataset *data);

#endif
