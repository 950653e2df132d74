/* Flattens weighted sources into a model. Terms with the same kernel and scaling become one, so a model whose sources
 * share its kernel stays a plain LIBSVM model. */
#ifndef ACCGEN_TRANSFER_METHODS_MERGE_TERMS_H
#define ACCGEN_TRANSFER_METHODS_MERGE_TERMS_H

#include "fit/plan.h"

/* For plan->finish, where the context is Opinions. */
bool merge_sources(Run *run, const Plan *plan, const double *mixes, Model *model);

#endif
