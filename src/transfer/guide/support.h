/* Which sources guide auto, and how much say each has. */
#ifndef ACCGEN_TRANSFER_GUIDE_SUPPORT_H
#define ACCGEN_TRANSFER_GUIDE_SUPPORT_H

#include "transfer/guide/calibration.h"
#include "transfer/measure/evidence.h"
#include "transfer/sources/class_functions.h"

typedef struct {
    double share; /* 0 for a source that is no guide; they add up to 1 */
    Calibration calibration;
    bool *fits;         /* per class of the data: it knows the class, and does not take it for another */
    bool gives_rows;    /* its ranks bear it out too, so its points are taken for rows */
    double rank_weight; /* how far, from 0 to 1 */
    bool is_trusted;
    bool is_same_place; /* the rows show no drift from its own */
} Support;

/* Sets the outcomes in the plan's records. The plan has the data's own rows and classes. NULL on failure. */
Support *support_weigh(Run *run, Arena *arena, const Request *request, const Plan *plan, const Training *training);

/* Whether the rows show no drift from the source. False on failure too. */
bool shows_no_drift(Run *run, const Request *request, const Source *source);

#endif
