/* What auto keeps of its errors on held-out rows. It holds no row's own error. */
#ifndef ACCGEN_MODEL_UNCERTAINTY_H
#define ACCGEN_MODEL_UNCERTAINTY_H

#include "data/profile.h"

#include <math.h>

/* A level is a share of the rows: that under a normal score, from -3.3 to 3.3. */
enum { N_LEVELS = 23 };

static inline double level_score(size_t level) {
    return 0.3 * ((double)level - (N_LEVELS - 1) / 2.0);
}

/* With f a regression's value, and z the standard scores of it and of the profile's features, an error's scale is
 *
 *     exp(slope clip(z_f) + sum of slopes_j clip(z_j)) sqrt(1 + sum of leverage z_j^2 + FAR_GROWTH (z_j -
 * clip(z_j))^2).
 */
typedef struct {
    /* Per level. For values: the quantile of the error over its scale. For classes: the logarithm of the least
     * probability that a label needs to be possible, if that share of the truths may be missed. */
    double quantiles[N_LEVELS];
    double size;                            /* the mean of |error| over its scale */
    double centre, spread, slope, leverage; /* the first two are those of f */
    Row slopes;
    Row inflations; /* per feature that others explain: what that multiplies the variance of its slope by, less 1 */
} Uncertainty;

#define CLIPPED_SCORE 3.0
#define FAR_GROWTH 0.1

static inline double clip_score(double z) {
    return fmax(-CLIPPED_SCORE, fmin(z, CLIPPED_SCORE));
}

static inline double standard_score(const ColumnProfile *column, double value) {
    return column->spread > 0 ? (value - column->mean) / column->spread : 0;
}

double error_scale(const Uncertainty *uncertainty, const Profile *profile, const Row *row, double value);

/* For any share between 0 and 1. */
double uncertainty_quantile(const Uncertainty *uncertainty, double share);

#endif
