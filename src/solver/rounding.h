/* Follows the likely error that rounded kernel values leave in the gains. */
#ifndef ACCGEN_SOLVER_ROUNDING_H
#define ACCGEN_SOLVER_ROUNDING_H

#include "solver/gram.h"

typedef struct {
    const Points *points;
    double coupling, longest; /* the greatest of each */
    double squares,
        sizes;      /* sums over beta_i times the error of point i's kernel values, or a quantised point's spread */
    double overlap; /* the part of that error that reaches a typical row */
    bool may_overlap_less;
} Rounding;

/* With every beta at 0. */
Rounding rounding_start(const KernelForm *form, const Submatrix *submatrix);

void rounding_count_move(Rounding *rounding, size_t point, double from, double to);

/* An RBF value's error shrinks with the value, so a few rows of a working set show how much of it is felt. */
void rounding_measure_overlap(Rounding *rounding, Gram *gram);

/* 0 for doubles, and for quantised points, whose solution is checked by other means. */
double rounding_gain_error(const Rounding *rounding);

bool rounding_is_too_great(const Rounding *rounding, double tolerance);

#endif
