/* The guide as the model will have it: the sources' own terms where they can stay, and else weights on the basis. */
#ifndef ACCGEN_TRANSFER_GUIDE_GUIDE_H
#define ACCGEN_TRANSFER_GUIDE_GUIDE_H

#include "learn/all_rows.h"
#include "transfer/guide/sites.h"

/* `continued` is the leading source as class_map_model gives it, if the basis was taken from that. guide->model comes
 * empty, with room for all the sources' terms. `values` gets the guide's on the sample. */
bool guide_form(Run *run, Arena *arena, const Mix *mix, const Sites *sites, Model *continued, SourceRecord *records,
                Guide *guide, const Lines *values);

/* What is left of the prior, once the leading source's rows have been seen. Its points stand in for them. */
typedef struct {
    size_t first, count; /* among the sites */
    Cholesky covariance; /* among them, with their noise */
    Lines between;       /* the prior's, per stand-in and row of the sample */
} StandIns;

bool doubt_measure(Run *run, Arena *arena, const Sites *sites, Trial *trial, StandIns *stand_ins);

/* The posterior's function, less the guide, as weights. */
bool posterior_weights(Run *run, Arena *arena, const Sites *sites, const Trial *trial, const StandIns *stand_ins,
                       const Posterior *posterior, Lines *weights);

#endif
