/* From the fitted SVM and the update to one model with true probabilities. */
#ifndef ACCGEN_TRANSFER_UPDATE_COMBINE_H
#define ACCGEN_TRANSFER_UPDATE_COMBINE_H

#include "transfer/update/update.h"

typedef struct {
    Plan own; /* the rows of the update */
    Guide guide;
    Update update;    /* without factors if there is none */
    double svm_share; /* NaN unless it is fixed */
    bool votes;       /* for its labels, as LIBSVM does */
} Candidates;

/* `model` comes in as the SVM of the plan. */
bool candidates_combine(Run *run, const Request *request, const Candidates *candidates, const Plan *plan,
                        const Fitted *fitted, Model *model);

#endif
