/* What a fit kept and what it changed, in words. */
#ifndef ACCGEN_MODEL_CHANGES_H
#define ACCGEN_MODEL_CHANGES_H

#include "model/model.h"

typedef struct {
    char text[400];
} Sentences;

/* For a model whose provenance has changes. */
Sentences describe_changes(const Model *model);

/* Names the columns of scores that the model needs. Empty if there are none. */
Sentences describe_scores(const Model *model);

/* For a model that was cut down to a size. */
Sentences describe_reduction(const Model *model);

/* Names the columns of its grids, for a model that has any. */
Sentences describe_grids(const Model *model);

#endif
