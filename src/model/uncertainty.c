#include "model/uncertainty.h"

#include "base/distributions.h"

double error_scale(const Uncertainty *uncertainty, const Profile *profile, const Row *row, double value) {
    static const double ONE = 1;
    const Row listed = {&ONE, profile->features.indices, 0, (uint32_t)profile->features.count};
    double exponent = uncertainty->slope * clip_score((value - uncertainty->centre) / uncertainty->spread), growth = 1;
    const Row *slopes = &uncertainty->slopes;
    size_t slot = 0, next = 0;
    for (RowPair pair = {row, &listed}; row_pair_next(&pair); slot += pair.in_b != 0) {
        double z = pair.in_b != 0 ? standard_score(&profile->columns[slot], pair.in_a) : 0;
        for (; next < slopes->count && row_index(slopes, next) <= pair.index; next++)
            exponent += row_index(slopes, next) == pair.index ? row_value(slopes, next) * clip_score(z) : 0;
        growth += uncertainty->leverage * z * z + FAR_GROWTH * pow(z - clip_score(z), 2);
    }
    return exp(exponent) * sqrt(growth);
}

double uncertainty_quantile(const Uncertainty *uncertainty, double share) {
    double place = (-normal_reach(share) - level_score(0)) / (level_score(1) - level_score(0));
    size_t below = (size_t)fmax(0, fmin(place, N_LEVELS - 2));
    const double *quantiles = uncertainty->quantiles + below;
    return quantiles[0] + (place - (double)below) * (quantiles[1] - quantiles[0]);
}
