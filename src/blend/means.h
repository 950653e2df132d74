/* The means of groups, of which none is a row. */
#ifndef ACCGEN_BLEND_MEANS_H
#define ACCGEN_BLEND_MEANS_H

#include "blend/groups.h"
#include "data/row_set.h"

/* A group whose mean is one of its rows, or a forbidden one, joins a neighbour, or if there is none is dissolved. So
 * `groups` changes. A group of one is its own mean. `forbidden` may be NULL. NULL on failure. */
Row *means_of_groups(Run *run, Arena *arena, const Row *rows, const Grouping *grouping, const RowSet *forbidden,
                     Groups *groups);

#endif
