/* The map from the data's units to those that a kernel sees. */
#ifndef ACCGEN_DATA_SCALING_H
#define ACCGEN_DATA_SCALING_H

#include "base/run.h"
#include "data/features.h"
#include "data/schema.h"

/* No option asks for the last three. Two are for columns of probabilities, and ramps are what auto learns. */
typedef enum {
    SCALING_NONE,
    SCALING_RANGE,
    SCALING_STANDARD,
    SCALING_LOG,
    SCALING_UNIT,
    SCALING_LOG_PROBABILITY,
    SCALING_LOGIT,
    SCALING_RAMPS
} ScalingKind;

/* A probability is taken to be at least this far from 0 and 1. */
#define LEAST_SCORE 0.001
extern const char *const SCALING_NAMES[]; /* ends in NULL */

/* It follows a feature from `low` to `high`, is flat outside them, and is 0 where the feature is. */
typedef struct {
    double low, high, factor;
} Ramp;

enum { MOST_RAMPS = 32, MOST_RAMP_INDEX = INT32_MAX / MOST_RAMPS - 1 };

typedef struct {
    size_t count;
    Ramp *at;
} Ramps;

static inline double ramp_clip(const Ramp *ramp, double value) {
    double raised = value < ramp->low ? ramp->low : value; /* in two steps, which need no branch */
    return raised > ramp->high ? ramp->high : raised;
}

/* range, standard: (x - centre) / spread. log: the same of sign(x) log(1 + |x|). unit: x / |x|.
 * log_probability, logit: the same of log p, and of log(p / (1 - p)). ramps: a feature's ramp j gives the index
 * MOST_RAMPS index + j the value factor (clip(x) - clip(0)) / spread. All but unit drop a feature that has no slot. */
typedef struct {
    ScalingKind kind;
    Features features;
    double *centres, *spreads; /* per slot */
    Ramps *ramps;              /* per slot, for that kind alone */
} Scaling;

/* `schema` may be NULL. Its categories and gaps are 1 apart already, and standard and log leave them so. */
bool scaling_fit(Run *run, Arena *arena, ScalingKind kind, const Schema *schema, const Row *rows, size_t count,
                 Scaling *scaling);
double signed_log(double value);
/* What the scaling makes of a value before it centres it. */
double scaling_transform(ScalingKind kind, double value);

/* Makes the scaling drop some of the first features. One of the kind none then lists all the others. */
bool scaling_drop(Arena *arena, const bool *is_dropped, size_t n_features, Scaling *scaling);
/* The same for the schema's scores. */
bool scaling_drop_scores(Run *run, Arena *arena, const Schema *schema, Scaling *scaling);

static inline bool scaling_is_affine(const Scaling *scaling) {
    return scaling->kind <= SCALING_STANDARD;
}

static inline bool scaling_is_of_scores(const Scaling *scaling) {
    return scaling->kind == SCALING_LOG_PROBABILITY || scaling->kind == SCALING_LOGIT;
}

/* Ramps hide how far a value lies outside them. This gives a scaling that does not. */
static inline Scaling scaling_without_ramps(const Scaling *scaling) {
    return (Scaling){scaling->ramps ? SCALING_STANDARD : scaling->kind, scaling->features, scaling->centres,
                     scaling->spreads};
}

bool scaling_copy(Arena *arena, const Scaling *scaling, Scaling *copy);
bool scaling_equal(const Scaling *a, const Scaling *b);

/* The scaled rows: `rows` itself when there is no scaling, NULL on failure. Where only distances matter, the centres
 * are not subtracted, and sparse rows stay sparse. */
const Row *scaling_apply(Run *run, Arena *arena, const Scaling *scaling, bool distances_only, const Row *rows,
                         size_t count);

#endif
