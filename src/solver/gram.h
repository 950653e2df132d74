/* The kernel among a working set's variables, which SMO reads a row at a time. */
#ifndef ACCGEN_SOLVER_GRAM_H
#define ACCGEN_SOLVER_GRAM_H

#include "solver/form.h"

/* Starts as {0}. A lazy gram makes only the rows that are asked for: from its parent's, or, where there are so few
 * features that a row costs as little alone as in a block, from its columns. */
typedef struct Gram {
    Arena arena, packing;
    Columns columns; /* packed only if rows are computed from them one by one */
    struct Gram *parent;
    uint32_t *in_parent;
    void **rows;    /* reals; NULL until made */
    void *diagonal; /* reals; to the bit only where the row is made */
    char *room;
    size_t stride, n_made;
} Gram;

bool gram_can_be_lazy(const KernelForm *form, const Submatrix *submatrix);

/* Memory that grams of one precision may use in turn, so that the system has to clear its pages only once. */
typedef struct {
    char *bytes;
    size_t capacity;
} GramRoom;

GramRoom gram_room(Arena *arena, const Points *points, size_t capacity);

/* Makes room for `capacity` variables, unless they fit in what is lent. gram_close must follow even if this fails. */
bool gram_open(Run *run, Gram *gram, const Points *points, size_t capacity, GramRoom lent);
void gram_close(Gram *gram);

/* Turns to the variables at these positions. variable_at maps the submatrix's positions to variables. */
bool gram_load(Run *run, Gram *gram, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
               const size_t *positions, size_t count);

/* The same for some of another gram's variables. */
bool gram_pick(Run *run, Gram *gram, Gram *parent, const size_t *positions, size_t count);

void *gram_make_row(Gram *gram, size_t row);

static inline void *gram_row(Gram *gram, size_t row) {
    return gram->rows[row] ? gram->rows[row] : gram_make_row(gram, row);
}

/* sums[j] += weights[r] K'(rows[r], j), in the order of r. */
bool gram_combine(Run *run, Gram *gram, const size_t *rows, const double *weights, size_t count, double *sums);

#endif
