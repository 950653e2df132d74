/* Cuts rows into groups of near neighbours, and gives their means. */
#ifndef ACCGEN_BLEND_GROUPS_H
#define ACCGEN_BLEND_GROUPS_H

#include "base/run.h"
#include "data/row_set.h"

typedef struct {
    const Row *rows, *scaled; /* means are of the first, and nearness is in the second */

    size_t count, least;
    const RowSet *forbidden; /* rows that no mean may equal */
} Grouping;

typedef struct {
    size_t count; /* 0 if the rows are too few, or have no mean that is not one of them */
    Row *rows;

} Means;

bool group_means(Run *run, Arena *arena, const Grouping *grouping, Means *means);

#endif
