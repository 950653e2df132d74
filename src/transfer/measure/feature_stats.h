/* A set of rows summed up by each feature's mean and spread, and two ways to compare such sets. */
#ifndef ACCGEN_TRANSFER_MEASURE_FEATURE_STATS_H
#define ACCGEN_TRANSFER_MEASURE_FEATURE_STATS_H

#include "data/moments.h"

typedef struct {
    size_t count;
    Features features;
    const Moment *moments;
} FeatureStats;

bool feature_stats_measure(Arena *arena, const Row *rows, size_t count, FeatureStats *stats);

/* The KL divergence, per feature, of two Gaussians with one diagonal variance, corrected for sample size:
 *
 *     max(0, mean of ((m_a - m_b)^2 - v (1/n_a + 1/n_b)) / (2 (0.9 v + 0.1 V)))
 *
 * over the features whose pooled variance v is above 0, V being its mean. It is 0 if there are none. */
double gaussian_divergence(const FeatureStats *a, const FeatureStats *b);

/* The features with the best Fisher score, (m_a - m_b)^2 / (v_a + v_b); the lower index on a tie. */
bool best_fisher_features(Arena *arena, const FeatureStats *a, const FeatureStats *b, size_t most, Features *best);

#endif
