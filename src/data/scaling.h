/* The map from the data's units to those that a kernel sees. */
#ifndef ACCGEN_DATA_SCALING_H
#define ACCGEN_DATA_SCALING_H

#include "base/run.h"
#include "data/features.h"
#include "data/schema.h"

typedef enum { SCALING_NONE, SCALING_RANGE, SCALING_STANDARD, SCALING_LOG, SCALING_UNIT } ScalingKind;
extern const char *const SCALING_NAMES[]; /* ends in NULL */

/* range, standard: (x - centre) / spread. log: the same of sign(x) log(1 + |x|). unit: x / |x|.
 * The first three drop a feature that has no slot, which is one that was constant. */
typedef struct {
    ScalingKind kind;
    Features features;
    double *centres, *spreads; /* per slot */
} Scaling;

/* `schema` may be NULL. Its categories are 1 apart already, and standard and log leave them so. */
bool scaling_fit(Run *run, Arena *arena, ScalingKind kind, const Schema *schema, const Row *rows, size_t count,
                 Scaling *scaling);
double signed_log(double value);

static inline bool scaling_is_affine(const Scaling *scaling) {
    return scaling->kind != SCALING_LOG && scaling->kind != SCALING_UNIT;
}

bool scaling_copy(Arena *arena, const Scaling *scaling, Scaling *copy);
bool scaling_equal(const Scaling *a, const Scaling *b);

/* The scaled rows: `rows` itself when there is no scaling, NULL on failure. Where only distances matter, the centres
 * are not subtracted, and sparse rows stay sparse. */
const Row *scaling_apply(Run *run, Arena *arena, const Scaling *scaling, bool distances_only, const Row *rows,
                         size_t count);

#endif
