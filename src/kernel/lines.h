/* Dense matrices in double whose lines are padded with zeros, so that the vector routines can work on them. */
#ifndef ACCGEN_KERNEL_LINES_H
#define ACCGEN_KERNEL_LINES_H

#include "base/run.h"
#include "kernel/simd/simd.h"

typedef struct {
    size_t count, width;
    double **at;
    const Routines *routines;
} Lines;

/* Zeroed. */
bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines);

/* With a vector that is padded like a line. */
static inline double lines_dot(const Lines *lines, size_t line, const double *vector) {
    return lines->routines->dot(lines->at[line], vector, lines->width);
}

/* sums += the sum of weights[i] times line i. */
void lines_combine(const Lines *lines, const double *weights, double *sums);

/* The lower triangle of X' W X. */
bool lines_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram);
bool lines_add_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram);

/* The lower triangle L, where L L' is the matrix plus a diagonal. The factor may take the matrix's place. */
bool lines_cholesky(Run *run, const Lines *matrix, const double *diagonal, const Lines *factor);

/* out = L^-1 vector. `out` is padded like a line, and is not `vector`. */
void lines_forward(const Lines *factor, const double *vector, double *out);
/* Replaces the vector by L'^-1 times it. */
void lines_backward(const Lines *factor, double *vector);

#endif
