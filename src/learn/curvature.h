/* The curvature of the rows' loss by a point in white coordinates, from some of the rows and with one number for each.
 * With the prior's, it gives Newton's step. */
#ifndef ACCGEN_LEARN_CURVATURE_H
#define ACCGEN_LEARN_CURVATURE_H

#include "learn/sums.h"

/* The weights that share a variance. */
typedef struct {
    size_t first, count;
    double variance;
} PriorPart;

typedef struct {
    PriorPart parts[MOST_RADIAL_PARTS + 1]; /* the linear one comes last */
    size_t n_parts;
    double offset_precision, slope_precision;
} WhitePrior;

typedef struct {
    Run *run;
    const Frame *frame;
    const Lines *guide_weights;
    const Examples *held;
    bool takes_all; /* of those */
    bool is_double;
    Lines gram;                /* of the dense functions */
    double *diagonal;          /* the same for each of the other features alone */
    Lines cross, solved;       /* between the guide and the functions; and that through the inverse */
    double of_guide, of_slope; /* the second is once the weights have followed it, with the prior's */
    Cholesky cholesky;
    double linear_precision; /* when that was factored */
} Curvature;

bool curvature_open(Run *run, Arena *arena, const Frame *frame, const Lines *guide_weights, const Examples *held,
                    Curvature *curvature);

bool curvature_measure(Curvature *curvature, const Lines *point);

/* Adds the prior's, and factors the sum H in `arena`, which it empties. It may measure again at the point. */
bool curvature_factor(Curvature *curvature, Arena *arena, const WhitePrior *prior, const Lines *point);

/* step = H^-1 gradient. */
void curvature_solve(const Curvature *curvature, const Lines *gradient, const Lines *step);

/* Per part: how many of its weights the rows have set. */
bool curvature_determined(const Curvature *curvature, Arena *arena, const WhitePrior *prior, double *determined);

#endif
