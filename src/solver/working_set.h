/* Chooses the variables that SMO works on next: the worst violators, and those of the last set that are still free. */
#ifndef ACCGEN_SOLVER_WORKING_SET_H
#define ACCGEN_SOLVER_WORKING_SET_H

#include "solver/variables.h"

#include <stdint.h>

typedef struct {
    double score;
    size_t position;
} Candidate;

typedef struct {
    size_t capacity, count;
    size_t *positions; /* rising */
    size_t *by_age;    /* the same, newest first */
    size_t *spare;
    uint8_t *chosen; /* per variable; all zero between calls */
    Candidate *candidates;
} WorkingSet;

bool working_set_open(WorkingSet *set, Arena *arena, size_t capacity, size_t variables);

/* Takes every variable if all fit. There is a violation for each group. */
void working_set_choose(WorkingSet *set, const Variables *variables, const Violation *violations);

#endif
