/* Starts from the guide g, and asks for evidence to move. For a pair of classes,
 *
 *     log odds(x) = c + a + b (g(x) - c) + rest(x),
 *
 * where c is the guide's mean on the pair's rows, and `rest` is a Gaussian process with a linear and a radial part.
 * Several hypotheses give a, b and the rest their priors, and the result is the mean under their posterior weights.
 * docs/methods.md lists them. */
#ifndef ACCGEN_TRANSFER_UPDATE_UPDATE_H
#define ACCGEN_TRANSFER_UPDATE_UPDATE_H

#include "transfer/update/guide.h"

typedef struct {
    double *factors;    /* per pair: b */
    Model rest;         /* all that is added to b g, in log odds */
    double *left_out;   /* by pair_entry: each row's log odds without that row; NaN in a pair of one class */
    double unguided;    /* the posterior weight of doing without the guide */
    double inherited;   /* the part of the lead source's rows that stand behind the result */
    double share_rows;  /* the same for the classes' shares, as a number of rows */
    double holding;     /* the posterior weight of true log odds that need next to no correction */
    double least_share; /* that the SVM should have */
    double lead_skill;  /* that source's own, or NaN */
    Changes changes;
} Update;

/* `own` has the data's own rows, scaled. */
bool update_fit(Run *run, Arena *arena, const Request *request, const Plan *own, const Guide *guide, Update *update);

#endif
