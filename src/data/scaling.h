/* The map from the data's units to those that a kernel sees. */
#ifndef ACCGEN_DATA_SCALING_H
#define ACCGEN_DATA_SCALING_H

#include "base/run.h"
#include "data/features.h"
#include "data/schema.h"

/* The last two are for columns of probabilities, and no option asks for them. */
typedef enum {
    SCALING_NONE,
    SCALING_RANGE,
    SCALING_STANDARD,
    SCALING_LOG,
    SCALING_UNIT,
    SCALING_LOG_PROBABILITY,
    SCALING_LOGIT
} ScalingKind;

/* A probability is taken to be at least this far from 0 and 1. */
#define LEAST_SCORE 0.001
extern const char *const SCALING_NAMES[]; /* ends in NULL */

/* range, standard: (x - centre) / spread. log: the same of sign(x) log(1 + |x|). unit: x / |x|.
 * log_probability, logit: the same of log p, and of log(p / (1 - p)). All but unit drop a feature that has no slot. */
typedef struct {
    ScalingKind kind;
    Features features;
    double *centres, *spreads; /* per slot */
} Scaling;

/* `schema` may be NULL. Its categories are 1 apart already, and standard and log leave them so. */
bool scaling_fit(Run *run, Arena *arena, ScalingKind kind, const Schema *schema, const Row *rows, size_t count,
                 Scaling *scaling);
double signed_log(double value);
/* What the scaling makes of a value before it centres it. */
double scaling_transform(ScalingKind kind, double value);

/* Makes the scaling drop the schema's scores. One of the kind none then lists all other features. */
bool scaling_drop_scores(Run *run, Arena *arena, const Schema *schema, Scaling *scaling);

static inline bool scaling_is_affine(const Scaling *scaling) {
    return scaling->kind <= SCALING_STANDARD;
}

bool scaling_copy(Arena *arena, const Scaling *scaling, Scaling *copy);
bool scaling_equal(const Scaling *a, const Scaling *b);

/* The scaled rows: `rows` itself when there is no scaling, NULL on failure. Where only distances matter, the centres
 * are not subtracted, and sparse rows stay sparse. */
const Row *scaling_apply(Run *run, Arena *arena, const Scaling *scaling, bool distances_only, const Row *rows,
                         size_t count);

#endif
