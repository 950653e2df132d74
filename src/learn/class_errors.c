/* A label is possible if it is the most probable one, or has enough probability (Sadinle, Lei and Wasserman 2019). */
#include "learn/judged_rows.h"

#include "base/distributions.h"

/* Probabilities are counted in steps of their logarithm, down from 1. */
enum { N_STEPS = 400 };
static const double STEP = 0.04;
/* What the probabilities themselves say of the misses is worth so many rows. It makes the counts smooth, too. */
static const double WORTH_OF_PROBABILITIES = 30;

static size_t step_of(double probability) {
    return (size_t)fmin(N_STEPS - 1, -log(fmin(probability, 1) + 1e-300) / STEP);
}

/* Per step: the share of the truths that are not the most probable label, and have a probability in that step. */
static void count_misses(const JudgedRows *judged, double *misses) {
    const Lines *probabilities = &judged->values;
    double all = judged->total + WORTH_OF_PROBABILITIES, kept = 1 - judged->optimism;
    for (size_t r = 0; r < judged->examples.count; r++) {
        size_t truth = (size_t)judged->examples.targets[r], top = 0;
        double weight = judged->examples.weights[r] / all, rival = 0, own = probabilities->at[truth][r];
        for (size_t c = 0; c < probabilities->count; c++) {
            top = probabilities->at[c][r] > probabilities->at[top][r] ? c : top;
            rival = c != truth ? fmax(rival, probabilities->at[c][r]) : rival;
        }
        for (size_t c = 0; c < probabilities->count; c++)
            if (c != top)
                misses[step_of(probabilities->at[c][r])] +=
                    weight * WORTH_OF_PROBABILITIES / judged->total * probabilities->at[c][r];
        own = fmax(own * kept * kept, 1 - (1 - own) / kept);
        misses[step_of(own)] += own <= rival / kept ? weight : 0;
    }
}

void fit_class_errors(const JudgedRows *judged, Uncertainty *uncertainty) {
    double misses[N_STEPS] = {0}, missed = 0;
    count_misses(judged, misses);
    size_t step = N_STEPS;
    for (size_t level = 0; level < N_LEVELS; level++) {
        /* As in conformal prediction, a new row may be one more miss. */
        double share = normal_tail(-level_score(level)), count = share * (judged->total + WORTH_OF_PROBABILITIES);
        double allowed = share * count / (count + 1);
        for (; step > 0 && missed + misses[step - 1] <= allowed; step--)
            missed += misses[step - 1];
        /* No label but the most probable can have over a half. */
        uncertainty->quantiles[level] =
            fmin(-M_LN2, step ? -STEP * ((double)step - (allowed - missed) / misses[step - 1]) : 0);
    }
}
