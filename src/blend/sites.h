/* The rows at which a new function is held against the old one. */
#ifndef ACCGEN_BLEND_SITES_H
#define ACCGEN_BLEND_SITES_H

#include "blend/members.h"

typedef struct {
    ClassRows all; /* each class starts with its places */
    double *weights;
} Sites;

/* The places, some of the members, and some rows between those. */
bool sites_draw(Run *run, Arena *arena, const Members *members, const ClassRows *places, Sites *sites);

/* A few of the members, mostly the data's own: later rows will be like those. */
bool sites_draw_typical(Run *run, Arena *arena, const Members *members, ClassRows *typical);

#endif
