/* Fits each hypothesis to the sample, and takes the mean function under their posterior weights. */
#ifndef ACCGEN_LEARN_EVIDENCE_H
#define ACCGEN_LEARN_EVIDENCE_H

#include "learn/laplace.h"
#include "learn/prior.h"
#include "learn/training.h"

typedef struct {
    const Training *training;
    Knowledge knowledge;
    const Lines *guide; /* its values on the sample; 0 without one */
    Reals kernel;       /* among the sample, in floats */
    /* Means that were made of the sample's classes give those away. Then this stands in for the kernel, until the
     * hypotheses are weighed. */
    Reals blind;
    Reals doubt; /* the same, of what the leading source does not know; if its training can go on */
} Trial;

/* f = offsets + slope guide + kernel coefficients[0] + doubt coefficients[1] */
typedef struct {
    Lines coefficients[N_KERNELS];
    double *offsets, slope;
    Lines values;         /* on the sample */
    Lines held_out;       /* the same, from the folds that did not train on a row */
    Examples judged;      /* the sample, with the weight 0 where there was no such fold */
    double unguided;      /* the weight of doing without the guide */
    double retained;      /* the part of the source's rows that still stand behind the result */
    double skill, noise;  /* on held-out rows: see Provenance; and a value's mean absolute error */
    double determined;    /* once all the rows are fitted: how many weights of a function they have set */
    Hypothesis mean;      /* one prior that is like them all */
    double *offset_means; /* under that */
} Posterior;

/* Of the say among hypotheses. Held-out rows have the rest. */
static inline double evidence_part(const Training *training) {
    return training->has_keys ? 0 : training->n_outputs > 2 ? 2 / (double)training->n_outputs : 1;
}

bool evidence_average(Run *run, Arena *arena, const Trial *trial, Posterior *posterior);

/* The process of one hypothesis, less its kernels. Its mean and guide live in `arena`. */
bool hypothesis_process(Run *run, Arena *arena, const Training *training, const Lines *guide,
                        const Hypothesis *hypothesis, Process *process);

#endif
