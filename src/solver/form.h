/* The one kernel form that the solver sees: K'_ij = m(d_i, d_j) K_ij + z_i' L z_j, over a pair's variables. */
#ifndef ACCGEN_SOLVER_FORM_H
#define ACCGEN_SOLVER_FORM_H

#include "kernel/submatrix.h"

/* {0} is the plain kernel. m and L are symmetric. */
typedef struct {
    size_t n_domains;
    const size_t *domain;   /* d, per variable. Variables of one domain should be neighbours. */
    const double *coupling; /* m: n_domains x n_domains */
    size_t rank;
    const double *factors; /* z: variables x rank */
    const double *core;    /* L: rank x rank, or NULL for the identity */
} KernelForm;

static inline bool form_is_plain(const KernelForm *form) {
    return form->n_domains == 0 && form->rank == 0;
}

/* Over the listed variables alone. */
KernelForm form_pick(Arena *arena, const KernelForm *form, const size_t *variables, size_t count);

/* submatrix_gram and submatrix_combine for K'. variable_at maps the submatrix's positions to variables. */
bool form_gram(Run *run, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
               const size_t *positions, size_t count, void *const *out);
bool form_combine(Run *run, const KernelForm *form, const Submatrix *submatrix, const size_t *variable_at,
                  const size_t *positions, const double *weights, size_t count, double *sums);

/* Some of the variables, and their points. */
typedef struct {
    Selection points;
    const size_t *variables;
} FormPoints;

/* kernel_sums for K'. */
bool form_sums(Run *run, const KernelForm *form, FormPoints vectors, const double *weights, FormPoints rows,
               double *sums);

#endif
