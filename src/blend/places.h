/* Chooses the means that take the place of a model's vectors. */
#ifndef ACCGEN_BLEND_PLACES_H
#define ACCGEN_BLEND_PLACES_H

#include "fit/plan.h"

/* Rows, class by class. */
typedef struct {
    Classes classes;
    Row *rows;
    const Row *scaled; /* so that distances are the kernel's */
} ClassRows;

static inline size_t class_rows_count(const ClassRows *rows) {
    return rows->classes.starts[rows->classes.count];
}

typedef struct {
    const Plan *plan;
    const Model *replaced;  /* the terms whose vectors go */
    const Scaling *scaling; /* of the term that comes */
    size_t least;           /* rows in a mean */
    size_t most;            /* means in all */
} Placing;

/* `points` gets the plan's rows and the vectors, each once. `places` gets means of those, near the vectors. */
bool places_choose(Run *run, Arena *arena, const Placing *placing, ClassRows *points, ClassRows *places);

#endif
