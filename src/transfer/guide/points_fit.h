/* One more hypothesis: the sources' points are rows of other domains, and the classes follow them and the sample by
 * least squares. */
#ifndef ACCGEN_TRANSFER_GUIDE_POINTS_FIT_H
#define ACCGEN_TRANSFER_GUIDE_POINTS_FIT_H

#include "learn/evidence.h"
#include "transfer/guide/sites.h"

/* Gives it its share of the posterior, and of `weights`, which are the posterior's. */
bool points_fit_add(Run *run, const Sites *sites, bool is_calibrated, Posterior *posterior, const Lines *weights);

#endif
