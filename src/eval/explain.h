/* Lays out what a model records of its making. */
#ifndef ACCGEN_EVAL_EXPLAIN_H
#define ACCGEN_EVAL_EXPLAIN_H

#include "eval/table.h"
#include "model/model.h"

/* NULL on failure. */
Table *explain_model(Run *run, const Model *model);

#endif
