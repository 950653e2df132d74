/* The softmax for classes, and a Gaussian of variance 1 for a value. Functions' values have a line for each class, or
 * one for a value, with an entry for each row. */
#ifndef ACCGEN_LEARN_LIKELIHOOD_H
#define ACCGEN_LEARN_LIKELIHOOD_H

#include "data/rows.h"
#include "kernel/lines.h"

typedef struct {
    size_t count;
    Row *rows;
    double *targets; /* a class's number, or a standardised value */
    double *weights;
} Examples;

/* False if memory fails. */
bool examples_pick(Arena *arena, const Examples *all, const size_t *picks, size_t count, Examples *picked);

static inline Examples examples_part(const Examples *all, size_t first, size_t count) {
    return (Examples){count, all->rows + first, all->targets + first, all->weights + first};
}

/* Returns the weighted sum of the rows' losses, and sets its slopes. `curvatures`, which may be NULL, gets each row's
 * mean over the directions that matter: adding the same to all classes does nothing. */
double likelihood_loss(const Examples *examples, const Lines *values, const Lines *slopes, double *curvatures);

/* Takes each row's mean over the classes off its values. */
void centre_classes(const Lines *values);

#endif
