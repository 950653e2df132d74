/* What may be true of a guide, as priors on the parts of an update. */
#ifndef ACCGEN_TRANSFER_UPDATE_HYPOTHESES_H
#define ACCGEN_TRANSFER_UPDATE_HYPOTHESES_H

#include "transfer/update/guide.h"

typedef struct {
    double weight;                  /* a priori */
    double factor, factor_variance; /* of b; both are 0 without the guide */
    double offset_variance;         /* of a */
    double rest_variance;           /* multiplies the kernel */
    double inherited;               /* the part of the lead source's rows that count as the data's own */
    bool expects_spread;            /* of the guide: the rest makes up for what that lacks */

    bool is_tight;      /* the guide needs next to no correction */
    bool forgets_level; /* c is left out of the offset, as after a shift of the features */
} Hypothesis;

enum { MOST_HYPOTHESES = 13 };

typedef struct {
    size_t count;
    Hypothesis list[MOST_HYPOTHESES];
} Hypotheses;

/* Neighbours are alike, so that each fit starts near its end. */
Hypotheses hypotheses_for(const Guide *guide, size_t n_rows);

/* As it applies to a pair of classes, which the guide may not cover, and of which only one may have rows. */
Hypothesis hypothesis_for_pair(const Hypothesis *hypothesis, bool is_covered, bool has_both, double guide_variance);

#endif
