/* What the data's labels say of each source, and of each class within it. */
#ifndef ACCGEN_TRANSFER_MEASURE_EVIDENCE_H
#define ACCGEN_TRANSFER_MEASURE_EVIDENCE_H

#include "transfer/match.h"

typedef struct {
    double auc, error; /* the mean over shared classes, and its standard error for a source that knows nothing */
    bool *fits;        /* per class */
    size_t n_fitting;
    double fitting_auc; /* the mean over those that fit; 0 unless two do */
    bool is_trusted;
    bool is_continued; /* the data is more of this source's own domain */
    double scale;      /* of its features over the data's, if they plainly differ; else 1 */
} Evidence;

/* Sets each source's outcome, evidence and weight in the plan's records. The matches cover only the data's own classes.
 * NULL on failure. */
Evidence *evidence_weigh(Run *run, Arena *arena, const Request *request, const Plan *plan, const Match *matches);

#endif
