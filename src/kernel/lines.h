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

/* With fewer lines on the left of a product, packing the right costs more than tiles gain. Such a product only reads
 * the right side's lines through its routines, so those may be for floats. */
enum { LEAST_TILED = 6 };

/* Zeroed. */
bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines);

/* Not zeroed, nor is the padding. */
bool lines_buffer(Run *run, Arena *arena, size_t count, size_t width, Lines *lines);

/* The lines come with their count and width. The floats' lines are `stride` apart. */
bool lines_of_floats(Run *run, Arena *arena, const float *values, size_t stride, Lines *lines);

/* Of consecutive lines. */
bool lines_copy(Run *run, Arena *arena, const Lines *lines, Lines *copy);

/* Some of the lines, which stay where they are. */
static inline Lines lines_part(const Lines *lines, size_t first, size_t count) {
    return (Lines){count, lines->width, lines->at + first, lines->routines};
}

/* The doubles that consecutive lines take, padding included. They start at at[0]. */
static inline size_t lines_size(const Lines *lines) {
    return lines->count * round_up(lines->width, MAX_LANES / 2);
}

/* Between consecutive lines of one shape: to = keep to + factor from. */
void lines_mix(const Lines *to, double keep, double factor, const Lines *from);

static inline double lines_mean_diagonal(const Lines *matrix) {
    double mean = 0;
    for (size_t r = 0; r < matrix->count; r++)
        mean += matrix->at[r][r] / (double)matrix->count;
    return mean;
}

/* The sum of the products of their entries. */
static inline double lines_inner(const Lines *a, const Lines *b) {
    return a->routines->dot(*a->at, *b->at, lines_size(a));
}

/* Replaces each entry x of a line, which is at most 0, by exp(x). */
void lines_exponentiate(const Routines *routines, double *line, size_t count);

/* With a vector that is padded like a line. */
static inline double lines_dot(const Lines *lines, size_t line, const double *vector) {
    return lines->routines->dot(lines->at[line], vector, lines->width);
}

/* sums += the sum of weights[i] times line i. */
void lines_combine(const Lines *lines, const double *weights, double *sums);

/* out = A B', and out += A B. */
bool lines_multiply_transposed(Run *run, const Lines *a, const Lines *b, const Lines *out);
bool lines_add_product(Run *run, const Lines *a, const Lines *b, const Lines *out);

/* The right side of many products. */
typedef struct {
    size_t count, width;
    const double *panels;
} Packed;

bool lines_pack(Run *run, Arena *arena, const Lines *lines, Packed *packed);

/* out = A B, on this thread. If A's lines are short, B's later lines are left out. */
void lines_multiply_packed(const Lines *a, const Packed *b, const Lines *out);

/* Completes a symmetric matrix from its lower triangle. */
void lines_mirror(const Lines *matrix);

/* The lower triangle of X' W X. Entries to the right of it may change too. */
bool lines_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram);
bool lines_add_gram(Run *run, const Lines *lines, const double *weights, const Lines *gram);

/* The lower triangle L, where L L' is the matrix plus a diagonal. The factor may take the matrix's place. */
bool lines_cholesky(Run *run, const Lines *matrix, const double *diagonal, const Lines *factor);

/* out = L^-1 vector. `out` is padded like a line, and is not `vector`. */
void lines_forward(const Lines *factor, const double *vector, double *out);
/* Replaces the vector by L'^-1 times it. */
void lines_backward(const Lines *factor, double *vector);

/* Replaces the entries of each line from `offset` on, which is a multiple of MAX_LANES, by L^-1 times them. */
bool lines_forward_all(Run *run, const Lines *factor, size_t offset, const Lines *vectors);

/* The whole inverse of L L'. */
bool lines_invert(Run *run, const Lines *factor, const Lines *inverse);

/* Solves with L L' again and again. For many vectors at a time, a product with the inverse is faster. */
typedef struct {
    Lines factor;
    Packed inverse; /* or zeros */
} Factored;

/* Factors the matrix plus a diagonal, in its own place, for so many vectors at a time. */
bool factored_of(Run *run, Arena *arena, const Lines *matrix, const double *diagonal, size_t n_vectors,
                 Factored *factored);
bool factored_solve(Run *run, const Factored *factored, const Lines *vectors, const Lines *out);
double factored_log_determinant(const Factored *factored);

#endif
