/* The rows that means are made of: a model's vectors, and enough of its other rows to be their neighbours. */
#ifndef ACCGEN_BLEND_MEMBERS_H
#define ACCGEN_BLEND_MEMBERS_H

#include "blend/blending.h"
#include "data/row_set.h"

/* Finds the source that a vector came from. */
typedef struct {
    RowSet set;
    const Row *rows; /* of all sources */
    size_t *sources; /* per row */
} Owners;

void owners_open(Arena *arena, const Blending *blending, Owners *owners);
/* OWN_ROW for one that no source has. */
size_t owner_of(const Owners *owners, const Row *vector);

/* Each occurs once in its class. */
typedef struct {
    ClassRows all;
    size_t *sources; /* per point; OWN_ROW for the data's */
    bool *is_vector;
    bool *is_used; /* by coefficient_index: whether it has a coefficient against that class */
} Members;

/* With none so far, and room for `most`. */
Members members_new(Arena *arena, size_t n_classes, size_t most);

bool members_gather(Run *run, Arena *arena, const Plan *plan, const Owners *owners, const Model *replaced,
                    Members *members);

#endif
