/* A precomputed kernel. A training row is "0:serial 1:K(x, x_1) 2:K(x, x_2) ...", and a model keeps only the serial. */
#ifndef ACCGEN_MODEL_PRECOMPUTED_H
#define ACCGEN_MODEL_PRECOMPUTED_H

#include "model/model.h"

/* Checks the rows of a file. Those of an array have no index 0, and are copied with their own number there.
 * NULL on failure. */
const Row *precomputed_rows(Run *run, Arena *arena, const Dataset *data);

/* Cuts each row down to its serial number. */
void precomputed_keep_serials(Row *rows, size_t count);

/* Whether the data has a column for each of the term's vectors. */
bool precomputed_covers(Run *run, const Term *term, const Dataset *data);

#endif
