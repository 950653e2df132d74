/* How well a small radial network fits a plan's rows under a scaling, and how that changes with each feature's spread.
 */
#ifndef ACCGEN_TUNE_RADIAL_FIT_H
#define ACCGEN_TUNE_RADIAL_FIT_H

#include "fit/plan.h"
#include "kernel/lines.h"

enum { RADIAL_CENTRES = 192 };

typedef struct {
    Run *run;
    const Plan *plan;
    double *weights;    /* per row, with a mean of 1 */
    Lines targets;      /* per output, then row */
    Lines design, gram; /* a row's kernel values, and then 1 */
    Lines coefficients; /* per output */
} RadialFit;

/* The plan must have more rows than there are centres. */
bool radial_fit_open(Run *run, Arena *arena, const Plan *plan, RadialFit *fit);

/* `rows` are the plan's, in any units. The kernel is exp(-d^2 / 2). The loss is in nats, under normal errors of the
 * size that fits best. `slopes` may be NULL, and has for each of the scaling's slots the loss's slope in the logarithm
 * of its spread. */
bool radial_fit_measure(const RadialFit *fit, const Row *rows, const Scaling *scaling, double *loss, double *slopes);

#endif
