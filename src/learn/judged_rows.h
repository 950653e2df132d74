/* Rows with the answers that a model gives where it has not learnt from them. */
#ifndef ACCGEN_LEARN_JUDGED_ROWS_H
#define ACCGEN_LEARN_JUDGED_ROWS_H

#include "model/model.h"

#include "learn/likelihood.h"

typedef struct {
    Examples examples; /* whose weights add up to the independent rows that they are worth */
    double total;      /* of those */
    Lines values;      /* a standardised value, or the classes' probabilities */
    double optimism;   /* the part of each error that the values lack, if the model did learn from these rows */
} JudgedRows;

/* The quantiles of a value's errors, and how their scale varies. */
bool fit_value_errors(Run *run, Arena *arena, const JudgedRows *judged, double level, double spread,
                      const Uncertainty *earlier, Model *model, Uncertainty *uncertainty);

/* The least probabilities of possible labels. */
void fit_class_errors(const JudgedRows *judged, Uncertainty *uncertainty);

#endif
