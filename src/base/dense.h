/* Whole matrices in double, for the methods that SMO cannot solve. */
#ifndef ACCGEN_BASE_DENSE_H
#define ACCGEN_BASE_DENSE_H

#include "base/run.h"

/* Room for a square matrix, zeroed. NULL if memory fails. */
double **dense_new(Arena *arena, size_t size);

double dense_sum(const double *numbers, size_t count);
double dense_dot(const double *a, const double *b, size_t count);
/* Replaces scores by exp(sharpness score), as shares of their sum. */
void dense_softmax(double *scores, size_t count, double sharpness);

/* Replaces the lower triangle by L, where L L' is the matrix. Fails, naming `what`, unless it is positive definite. */
bool dense_factor(Run *run, double **matrix, size_t size, const char *what);
/* Replaces `vector` by L^-1 times it. Its entries before `first` must be 0. */
void dense_forward(double *const *factor, size_t size, size_t first, double *vector);
/* The same for the whole inverse. */
void dense_solve(double *const *factor, size_t size, double *vector);

#endif
