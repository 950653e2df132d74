#include "transfer/update/hypotheses.h"

#include <math.h>

/* A guide with less variance than this cannot pass for a confident one. */
static const double USUAL_GUIDE_VARIANCE = 0.7;
/* A slope that was fitted to the same rows is this much less certain. */
static const double FITTED_SLOPE_VARIANCE = 0.1;
/* What N rows leave unknown is like a rest whose variance is this over N. */
static const double UNKNOWN = 75;
/* How much less likely it is that a source which the user trusts is of no use. */
static const double TRUST = 10;
/* The prior weight of a source from the data's own place, and of such a one that showed no skill there. */
static const double SAME_PLACE = 50, SAME_PLACE_UNSKILLED = 0.3;

static const Hypothesis NO_USE = {0.2 / 3, 0, 0, 4, 0.7};
static const Hypothesis HOLDS = {0.7 / 6, 1, 0.02, 0.7, 0.4, 0, true};
static const Hypothesis HOLDS_IN_PART = {0.1 / 2, 0.5, 0.15, 1.5, 1, 0, true};

static const Hypothesis HOLDS_BUT_FOR_LEVEL = {0.1, 1, 0.1, 2, .forgets_level = true};

static void add(Hypotheses *hypotheses, Hypothesis hypothesis, double rest_variance) {
    hypothesis.rest_variance = rest_variance;
    hypotheses->list[hypotheses->count++] = hypothesis;
}

static void add_guided(Hypotheses *hypotheses, const Guide *guide, size_t n_rows) {
    double rows = guide->lead->n_rows, power = pow(fmin(1, (double)n_rows / ROWS_TO_SHOW_DRIFT), 3);
    Hypothesis holds = HOLDS, shares_hold;
    if (guide->is_same_place && guide->is_log_odds)
        add(hypotheses,
            (Hypothesis){source_lacks_skill(guide->lead) ? SAME_PLACE_UNSKILLED : power * SAME_PLACE, 1, 5 / rows,
                         5 / rows, .inherited = 1, .is_tight = true},
            UNKNOWN / rows);
    holds.factor_variance += guide->is_log_odds ? 0 : FITTED_SLOPE_VARIANCE;

    if (guide->lead->is_scores && !guide->is_log_odds) /* its level means nothing */
        holds.offset_variance = NO_USE.offset_variance;
    shares_hold = holds;
    shares_hold.offset_variance = 0.01;
    for (const double *rest = (const double[]){0.03, 0.4, 1.5, 0}; *rest > 0; rest++) {
        holds.is_tight = shares_hold.is_tight = *rest < 0.1;
        holds.inherited = shares_hold.inherited = 1 / (1 + rows * *rest / UNKNOWN);
        add(hypotheses, shares_hold, *rest);
        add(hypotheses, holds, *rest);
    }
    add(hypotheses, HOLDS_BUT_FOR_LEVEL, 1.5);
    add(hypotheses, HOLDS_IN_PART, 1);
    add(hypotheses, HOLDS_IN_PART, 4);
}

Hypotheses hypotheses_for(const Guide *guide, size_t n_rows) {
    Hypotheses hypotheses = {0};
    Hypothesis no_use = NO_USE;
    no_use.weight /= guide->is_trusted ? TRUST : 1;
    if (guide->lead)
        add_guided(&hypotheses, guide, n_rows);
    for (const double *rest = (const double[]){0.7, 2.5, 9, 0}; *rest > 0; rest++)
        add(&hypotheses, no_use, *rest);
    return hypotheses;
}

Hypothesis hypothesis_for_pair(const Hypothesis *hypothesis, bool is_covered, bool has_both, double guide_variance) {
    /* Rows of one class cannot stand in for what the guide knows of the other. */
    Hypothesis prior = has_both || hypothesis->factor == 1 ? *hypothesis : HOLDS;
    if (!is_covered)
        prior = (Hypothesis){prior.weight, 0, 0, NO_USE.offset_variance, prior.rest_variance, 0, prior.factor > 0};
    if (prior.expects_spread && has_both)
        prior.rest_variance += fmax(0, USUAL_GUIDE_VARIANCE - guide_variance);
    return prior;
}
