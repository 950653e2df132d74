/* Brings tables with different columns into one feature space: the data's columns, and then those that only sources
 * have. A column that one side lacks takes the other's mean. */
#ifndef ACCGEN_TRANSFER_ALIGN_H
#define ACCGEN_TRANSFER_ALIGN_H

#include "transfer/request.h"

/* The tables of the usable sources of this type, in the order of their contents. NULL if memory fails. */
const Schema **layouts_of_sources(Arena *arena, const Source *sources, size_t count, int type, size_t *n_layouts);

/* Where other sources than the usable ones helped to read the table, points the request at a new reading. */
bool read_through_sources(Run *run, Arena *arena, Request *request);
/* The same for further rows, which were read like the table. */
bool read_like_data(Run *run, Arena *arena, const Dataset *data, Dataset *further);

/* Points the request at rearranged copies of its data and usable sources, which live in `arena`. */
bool align_columns(Run *run, Arena *arena, Request *request);

bool was_read_through_sources(const Dataset *data);

#endif
