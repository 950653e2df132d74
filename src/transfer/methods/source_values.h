/* The sources as functions on the target's pairs of classes, for the methods that mix them into the new model.
 * A pair's mix starts with one weight per source: f = the target's expansion + sum_j mix_j s_j - rho. */
#ifndef ACCGEN_TRANSFER_METHODS_SOURCE_VALUES_H
#define ACCGEN_TRANSFER_METHODS_SOURCE_VALUES_H

#include "transfer/methods/method.h"

/* A source in the target's classes and signs. Where several of its classes stand for one, their functions are averaged.
 */
typedef struct {
    Model model;
    size_t *joined; /* per class: how many of the source's stand for it */
    double *values; /* by pair_entry: s(x), which above 0 favours the pair's first class; NULL unless evaluated */
} Opinion;

typedef struct {
    const Settings *settings;
    size_t count;
    Opinion *list;
    const double *weights; /* the option source_weights, or NULL */
    size_t chosen;         /* for the methods that take one source */
    const double *lengths; /* per source, then pair: |w|, for pmt */
} Opinions;

/* Chooses the plan's scaling, makes the opinions its context, and lets it finish by mixing them in. With `evaluates`,
 * each is evaluated on the rows; without, only their offsets count. NULL on failure. */
Opinions *opinions_gather(Run *run, Arena *arena, const Request *request, bool evaluates, Plan *plan);

/* Whether a source can be used, and has both of the pair's classes. */
bool opinion_covers(const Plan *plan, size_t source, const Pair *pair);

static inline double opinion_value(const Plan *plan, size_t source, const Pair *pair, size_t variable) {
    return ((const Opinions *)plan->context)->list[source].values[pair_entry(plan, pair, variable)];
}

/* b in s(x) = w.x + b. */
double opinion_offset(const Plan *plan, size_t source, const Pair *pair);

/* The sources that cover a pair, and their values. */
typedef struct {
    size_t count;
    size_t *sources;
    double *values; /* per variable, then listed source */
} Panel;

bool opinions_panel(Arena *arena, const Plan *plan, const Pair *pair, Panel *panel);

/* Leaves one source usable: the one that the option `source` names, or else the best by cross-validation.
 * `adopt`, which may be NULL, suits a plan to a source. */
bool opinions_choose_one(Run *run, const Request *request, Opinions *opinions,
                         void (*adopt)(Plan *plan, const Model *source), Plan *plan);

#endif
