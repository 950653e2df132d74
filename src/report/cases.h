/* A model's answers on the rows that have a label. */
#ifndef ACCGEN_REPORT_CASES_H
#define ACCGEN_REPORT_CASES_H

#include "model/model.h"
#include "report/estimates.h"

#include <math.h>

typedef struct {
    Cases cases;
    size_t *rows;      /* per case: its number in the data */
    Names classes;     /* the model's, and then those that only the data has. Empty for a regression. */
    bool has_event;    /* there are just two classes */
    double confidence; /* at which the cases were covered, or 0 */
} Answered;

/* Whether the cases' probabilities can be judged: the event's, or of many classes the answer's. */
static inline bool has_forecasts(const Answered *answered) {
    return answered->has_event ? !isnan(answered->cases.cases->probability)
                               : answered->cases.cases->probabilities != NULL;
}

/* Refuses rows with no labels, or with only one class. */
bool answer_cases(Run *run, Arena *arena, const Model *model, const Dataset *data, const Settings *settings,
                  Answered *answered);

#endif
