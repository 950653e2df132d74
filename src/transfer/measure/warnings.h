/* Signs that a source cannot be taken at face value. */
#ifndef ACCGEN_TRANSFER_MEASURE_WARNINGS_H
#define ACCGEN_TRANSFER_MEASURE_WARNINGS_H

#include "transfer/request.h"

/* Warns, by name, of single columns that a source has in other units, such as mg/dl against mmol/l. */
bool check_column_units(Run *run, const Request *request);

/* A source that was trained on the rows that judge it seems to help, even on random labels. This warns of each, and
 * gives per source how many of the data's rows are among its vectors or in its means, or 0 if chance explains those.
 * The data must have the request's columns. NULL on failure. */
const size_t *overlap_find(Run *run, Arena *arena, const Request *request, const Dataset *data);

#endif
