/* A symmetric matrix plus a diagonal as U' U, where U is upper triangular; and what that solves. */
#ifndef ACCGEN_KERNEL_CHOLESKY_H
#define ACCGEN_KERNEL_CHOLESKY_H

#include "kernel/panels.h"

typedef struct {
    Panels upper;
    Panels inverse; /* of U' U, or zeros */
} Cholesky;

/* In doubles, from the matrix's upper triangle. */
bool cholesky_of(Run *run, Arena *arena, const Lines *matrix, const double *diagonal, Cholesky *cholesky);

/* Writes line r of a matrix, from the diagonal on, to those places of `line`. Any thread may call it. */
typedef void (*LineWriter)(const void *context, size_t r, double *line);

/* The writer whose context is the matrix, as lines. */
void write_kept_line(const void *context, size_t r, double *line);

/* The same from a writer. `upper` comes with its room, in either reals. */
bool cholesky_fill(Run *run, LineWriter write, const void *context, const double *diagonal, Cholesky *cholesky);

/* The same, but it is no failure if rounding or overflow leaves pivots that are not finite. */
bool cholesky_attempt(Run *run, LineWriter write, const void *context, const double *diagonal, Cholesky *cholesky);

/* For many vectors at a time, a product with the inverse is faster. This prepares for that if they are so many. */
bool cholesky_expect(Run *run, Arena *arena, size_t n_vectors, Cholesky *cholesky);

/* Of each line's first entries. `out` may be `vectors`. */
bool cholesky_solve(Run *run, const Cholesky *cholesky, const Lines *vectors, const Lines *out);

/* Replaces the panels' lines from `first` on by U'^-1 times them. They have U's reals. */
bool cholesky_whiten(Run *run, const Cholesky *cholesky, size_t first, const Panels *vectors);

/* Replaces each line's entries from `first` on by U'^-1 times them, or by U^-1 times them. */
void cholesky_forward(const Cholesky *cholesky, size_t first, const Lines *vectors);
void cholesky_backward(const Cholesky *cholesky, size_t first, const Lines *vectors);

/* The whole inverse of U' U, in U's reals. */
bool cholesky_invert(Run *run, Arena *arena, const Cholesky *cholesky, Reals *inverse);

double cholesky_log_determinant(const Cholesky *cholesky);

#endif
