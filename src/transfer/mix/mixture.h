/* What the methods that mix the sources' functions into the new model share.
 * A pair's mix starts with one weight per source: f = the target's expansion + sum_j mix_j s_j - rho. */
#ifndef ACCGEN_TRANSFER_MIX_MIXTURE_H
#define ACCGEN_TRANSFER_MIX_MIXTURE_H

#include "transfer/match.h"

typedef struct {
    const Settings *settings;
    size_t count;
    const Match *matches;
    Model *models;         /* in the data's classes */
    double **values;       /* per source, by pair_entry; NULL unless it is evaluated */
    const double *weights; /* the option source_weights, or NULL */
    size_t chosen;         /* for the methods that take one source */
    const void *own;       /* whatever else the method keeps */
} Mixture;

/* Makes the sources the plan's context, and lets it finish by mixing them in. With `evaluates`,
 * each is evaluated on the rows; without, only their offsets count. NULL on failure. */
Mixture *mixture_plan(Run *run, Arena *arena, const Request *request, bool evaluates, Plan *plan);

static inline const Mixture *mixture_of(const Plan *plan) {
    return plan->context;
}

/* For plan->finish. */
bool mixture_finish(Run *run, const Plan *plan, const double *mixes, Model *model);

/* Whether a source can be used, and has both of the pair's classes. */
bool source_covers(const Plan *plan, size_t source, const Pair *pair);

static inline double source_value(const Plan *plan, size_t source, const Pair *pair, size_t variable) {
    return mixture_of(plan)->values[source][pair_entry(plan, pair, variable)];
}

/* b in s(x) = w.x + b. */
double source_offset(const Plan *plan, size_t source, const Pair *pair);

/* The sources that cover a pair, and their values. */
typedef struct {
    size_t count;
    size_t *sources;
    double *values; /* per variable, then listed source */
} PairValues;

bool mixture_pair_values(Arena *arena, const Plan *plan, const Pair *pair, PairValues *covering);

/* Leaves one source usable: the one that the option `source` names, or else the best by cross-validation.
 * `adopt`, which may be NULL, suits a plan to a source. */
bool mixture_choose_one(Run *run, const Request *request, Mixture *mixture,
                        void (*adopt)(Plan *plan, const Source *source), Plan *plan);

#endif
