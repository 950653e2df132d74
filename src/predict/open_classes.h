/* A paper may not say what the data calls its two classes. */
#ifndef ACCGEN_PREDICT_OPEN_CLASSES_H
#define ACCGEN_PREDICT_OPEN_CLASSES_H

#include "data/dataset.h"
#include "model/model.h"

/* A view of such a model with the data's two classes, in which the event is the one that it names, or else the one
 * that sorts last. Any other model stays as it is. */
const Model *model_in_classes_of(Run *run, Arena *arena, const Model *model, const Dataset *data);

#endif
