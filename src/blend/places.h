/* Chooses the means that take the place of a model's vectors. */
#ifndef ACCGEN_BLEND_PLACES_H
#define ACCGEN_BLEND_PLACES_H

#include "blend/members.h"

typedef struct {
    const Plan *plan;
    const Members *members;
    const Scaling *scaling; /* of the term that comes */
    size_t least;           /* rows in a mean */
    size_t most;            /* means in all */
} Placing;

/* The means are given as members are: each with a source, and the pairs that it is for. */
bool places_choose(Run *run, Arena *arena, const Placing *placing, Members *places);

#endif
