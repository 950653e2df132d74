/* The same model, with its classes in another order. */
#ifndef ACCGEN_MODEL_CLASS_ORDER_H
#define ACCGEN_MODEL_CLASS_ORDER_H

#include "model/model.h"

/* For one with class functions. Those of its classes that are listed come first, in the list's order. */
bool model_order_classes(Run *run, const int32_t *labels, size_t count, Model *model);

#endif
