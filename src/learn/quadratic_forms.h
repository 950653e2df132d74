/* z' M z for each feature, where z has that feature's values on some rows. The symmetric M comes in strips of its
 * lines, in any order and on any thread, so it is never whole. */
#ifndef ACCGEN_LEARN_QUADRATIC_FORMS_H
#define ACCGEN_LEARN_QUADRATIC_FORMS_H

#include "data/features.h"
#include "kernel/panels.h"

/* Features that many rows have go through one product, and the others pair by pair. */
typedef struct {
    size_t *common_slots;
    Reals common;            /* per row and common slot, in floats */
    Panels panels;           /* of those */
    size_t *starts, *owners; /* a rare slot s has the entries from starts[s] up to starts[s + 1] */
    double *values;
    size_t *row_starts, *slots, *entries; /* the same entries by row: their slots, and their places above */
} QuadraticForms;

/* The features are those of the rows. */
bool forms_open(Run *run, Arena *arena, const Row *rows, size_t count, const Features *features, QuadraticForms *forms);

/* Adds to a sum for each slot what M's lines from `first` on give. They are floats, and are overwritten. */
bool forms_add_strip(Run *run, const QuadraticForms *forms, size_t first, const Reals *strip, double *sums);

#endif
