/* Cuts rows into groups of near neighbours. */
#ifndef ACCGEN_BLEND_GROUPS_H
#define ACCGEN_BLEND_GROUPS_H

#include "base/run.h"
#include "data/rows.h"

#define NO_GROUP SIZE_MAX

/* Either all rows form `n_groups` groups, or where that is 0, each seed gets into a group of `least` rows or more. */
typedef struct {
    const Row *scaled;
    size_t count, n_groups, least;
    const bool *is_seed;
} Grouping;

/* Groups that lie near each other have near numbers. */
typedef struct {
    size_t count;
    size_t *of_row;
} Groups;

bool groups_form(Run *run, Arena *arena, const Grouping *grouping, Groups *groups);

#endif
