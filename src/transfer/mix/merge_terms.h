/* Flattens weighted sources into a model. Terms with the same kernel and scaling become one, so a model whose sources
 * share its kernel stays a plain LIBSVM model. */
#ifndef ACCGEN_TRANSFER_MIX_MERGE_TERMS_H
#define ACCGEN_TRANSFER_MIX_MERGE_TERMS_H

#include "model/model.h"

/* Source s has the weight first[pair * stride + s] in a pair. */
typedef struct {
    const double *first;
    size_t stride;
} SourceWeights;

/* There is a source, in the model's classes, for each of the model's records. One without terms is passed over. */
bool merge_sources(Run *run, const Model *sources, SourceWeights weights, Model *model);

#endif
