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

/* The same in floats or doubles, by its routines. */
typedef struct {
    size_t count, width;
    void **at;
    const Routines *routines;
} Reals;

static inline Reals reals_of(const Lines *lines) {
    return (Reals){lines->count, lines->width, (void **)lines->at, lines->routines};
}

static inline bool routines_are_double(const Routines *routines) {
    return routines->real_size == sizeof(double);
}

/* NULL on failure. */
const Routines *routines_for(Run *run, bool is_double);

/* Only the padding is zeroed. */
bool reals_buffer(Run *run, Arena *arena, size_t count, size_t width, bool is_double, Reals *reals);

/* Sets a line of `to` to a factor times one of `from`, in either's reals. */
void reals_set_line(const Reals *to, size_t line, double factor, const Reals *from, size_t from_line);

/* `copy` has the reals that are asked for. It is the same matrix if that has them already. */
bool reals_convert(Run *run, Arena *arena, const Reals *reals, bool is_double, Reals *copy);

static inline Reals reals_part(const Reals *reals, size_t first, size_t count) {
    return (Reals){count, reals->width, reals->at + first, reals->routines};
}

static inline double reals_get(const Reals *reals, size_t line, size_t column) {
    return real_get(reals->at[line], column, routines_are_double(reals->routines));
}

/* Completes a symmetric matrix from its lower triangle. */
bool reals_mirror(Run *run, const Reals *matrix);

/* Zeroed. */
bool lines_new(Run *run, Arena *arena, size_t count, size_t width, Lines *lines);

/* Not zeroed, nor is the padding. */
bool lines_buffer(Run *run, Arena *arena, size_t count, size_t width, Lines *lines);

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

#endif
