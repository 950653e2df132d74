/* A linear term as one vector of weights for each pair of classes. */
#ifndef ACCGEN_MODEL_WEIGHTS_H
#define ACCGEN_MODEL_WEIGHTS_H

#include "model/model.h"

/* Replaces the vectors, which are in the kernel's units and have these features, by w = sum of coefficient x vector. */
bool term_sum_vectors(Arena *arena, size_t n_classes, const Features *features, Term *term);

/* Turns a linear term into weights in the data's own units, where it can and that takes little room. */
bool term_shorten_linear(Run *run, Arena *arena, size_t n_classes, Term *term, double *rho);

/* Whether these terms add up to one linear function. */
bool terms_have_weights(const Term *terms, size_t count);

/* A view of such a model that has its weights in place of its vectors. It lives in `arena`. NULL on failure. */
Model *model_as_weights(Run *run, Arena *arena, const Model *model);

#endif
