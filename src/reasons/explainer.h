/* A model's terms against its background. The outputs are a value, or each class's log odds: against the other class,
 * or against the mean of many. */
#ifndef ACCGEN_REASONS_EXPLAINER_H
#define ACCGEN_REASONS_EXPLAINER_H

#include "kernel/lines.h"
#include "reasons/background.h"

/* A radial kernel is a product of one factor for each column. Its mean is the product of the factors' means. */
typedef struct {
    const Term *term;
    Features features; /* of its scaled vectors */
    size_t *starts;    /* per such feature, among the next two */
    uint32_t *owners;  /* the vectors that have it */
    double *values;
    Lines coefficients; /* per output and vector */
    /* Per column. For a radial term, per vector: the logarithm of its factor's mean, over its factor at 0. For a linear
     * one, per output: the mean of what it adds. */
    Lines means;
    double *mean_kernels; /* per vector of a radial term */
} ExplainedTerm;

typedef struct {
    const Model *model;
    Background background;
    size_t n_outputs;
    ExplainedTerm *terms;
    double *baselines; /* per output: its mean over the background */
} Explainer;

/* A factor is taken to be at most e to this power times its mean. */
#define MOST_LOG_RATIO 40.0

bool terms_have_factors(const Model *model);

/* Why the model's answers cannot be shared out among its columns, or NULL. */
const char *explainer_objection(const Model *model);

/* `function` has the terms, and the columns and classes of `model`, whose background it is seen against. */
bool explainer_open(Run *run, Arena *arena, const Model *model, const Model *function, Explainer *explainer);

/* From the model's own outputs. */
void explainer_outputs(const Explainer *explainer, const double *own, double *outputs);

/* The row as a term's kernel sees it, but for a shift. NULL on failure. */
const Row *explainer_scale(Run *run, Arena *arena, const Term *term, const Row *rows, size_t count);

/* The feature that a scaled one comes from. */
static inline int32_t unscaled_index(const Term *term, int32_t index) {
    return term->scaling.ramps ? index / MOST_RAMPS : index;
}

/* Per vector: adds what one scaled feature's value adds to the product, or to a radial kernel's logarithm. */
void explainer_add_feature(const ExplainedTerm *each, int32_t index, double value, double *sums);

/* Per output: how far its mean moves, if one column is set to this state. */
bool explainer_effect(Run *run, const Explainer *explainer, size_t place, const State *state, double *effects);

#endif
