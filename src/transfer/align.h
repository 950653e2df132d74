/* Brings tables with different columns into one feature space: the data's columns, and then those that only sources
 * have. A column that one side lacks takes the other's mean. */
#ifndef ACCGEN_TRANSFER_ALIGN_H
#define ACCGEN_TRANSFER_ALIGN_H

#include "transfer/request.h"

/* Points the request at rearranged copies of its data and sources, which live in `arena`. It comes before all else. */
bool align_columns(Run *run, Arena *arena, Request *request);

#endif
