/* The dual problem of one pair of classes:
 *
 *     minimise 1/2 beta' K' beta - linear_term' beta,  with sum beta = 0 and beta_i = y_i alpha_i, 0 <= alpha_i <=
 * bound_i.
 *
 * The first class's rows come first, and have y = +1. For the usual SVM the linear term is y. The decision function is
 * f(x) = sum beta_i K'(x_i, x) - rho. The sum of the betas stays whatever it is at the start.
 *
 * With a tube, as in regression, -bound_i <= beta_i <= bound_i, and the objective gains tube |beta_i|. */
#ifndef ACCGEN_SOLVER_PROBLEM_H
#define ACCGEN_SOLVER_PROBLEM_H

#include "solver/gram.h"

/* Up to so many variables may be one working set. Their kernel takes 9 MB in floats. */
enum { WHOLE_SET = 1536 };
/* The same where most are known to be vectors: 17 MB. */
enum { WHOLE_SET_OF_VECTORS = 2048 };

typedef struct {
    KernelMatrix *matrix;
    size_t first_class, second_class;
    KernelForm form;
    const double *bound; /* 0 leaves a row out */
    const double *linear_term;
    bool has_tube;
    double tube;
    bool keeps_class_sums; /* as the types with nu need: each class's betas keep their own sum */
    double tolerance;
    bool has_rough_decisions; /* those of rows far outside the margin may be off by a part of it */
    bool shrinking;
    size_t most_iterations; /* 0 for a limit that grows with the rows */
    double progress;        /* its part of the call's */
    Gram *kept; /* or NULL. It keeps a small problem's kernel for further solves with the same matrix, classes and form.
                 */
} Problem;

static inline size_t problem_size(const Problem *problem) {
    const Classes *classes = problem->matrix->classes;
    return class_size(classes, problem->first_class) + class_size(classes, problem->second_class);
}

/* The size of a change in f that matters. */
static inline double problem_margin(const Problem *problem) {
    return problem->has_tube ? problem->tube : 1;
}

typedef struct {
    double *beta;      /* the caller's: a start within the constraints, and then the result */
    double *decisions; /* the caller's, or NULL: f at each row, those left out too */
    double rho, objective;
    double margin; /* where class sums are kept: the classes' free rows have f - linear_term = +margin and -margin */
    size_t iterations;
    bool converged, widened, screened;
} Solution;

#endif
