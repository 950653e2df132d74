/* What can be done with rows that have no labels. `labelled` may be NULL. */
#ifndef ACCGEN_UNLABELLED_UNLABELLED_H
#define ACCGEN_UNLABELLED_UNLABELLED_H

#include "transfer/request.h"

/* Guesses the rows' classes from the sources and from how the rows lie, and fits one model to that. NULL on failure. */
Model *adapt_model(Run *run, const Request *request, const Dataset *labelled);

/* Fills `picks` with the rising numbers of `count` rows that are worth labelling. */
bool suggest_rows(Run *run, const Request *request, const Dataset *labelled, size_t count, size_t *picks);

#endif
