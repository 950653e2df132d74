/* z' M z for each feature, where z has that feature's values on some rows. The symmetric M comes in strips of its
 * lines, in any order and on any thread, so it is never whole. */
#ifndef ACCGEN_LEARN_QUADRATIC_FORMS_H
#define ACCGEN_LEARN_QUADRATIC_FORMS_H

#include "data/features.h"
#include "kernel/panels.h"

/* Features that many rows have go through one product, and the others pair by pair. */
typedef struct {
    const Row *rows;
    size_t strip_rows;
    Features features;
    size_t *places; /* per slot: its number among the common ones, or SIZE_MAX */
    Panels common;
    size_t *starts, *owners; /* a rare slot s has the entries from starts[s] up to starts[s + 1] */
    double *values;
    Lines sums; /* per strip and slot */
} QuadraticForms;

bool forms_open(Run *run, Arena *arena, const Row *rows, size_t count, size_t strip_rows, QuadraticForms *forms);

/* The strip is in floats, and is overwritten. */
bool forms_take_strip(Run *run, const QuadraticForms *forms, size_t number, const Reals *strip);

double forms_value(const QuadraticForms *forms, size_t slot);

#endif
