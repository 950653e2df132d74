#include "unlabelled/class_means.h"

#include "base/dense.h"

#include <math.h>

/* The log odds of the nearest mean against the next, on average over the rows. */
static const double USUAL_LEAD = 3;

/* A row's squared distance to a mean is its mean one to the members, less half the mean one among those. */
bool answer_by_means(Run *run, const PoolSample *sample, const size_t *guesses, const Beliefs *answers) {
    Arena arena = {0};
    size_t count = sample->count, n_classes = answers->n_classes;
    double *sizes = arena_array(&arena, 2 * n_classes, sizeof *sizes), lead = 1e-300;
    if (!run_granted(run, &arena))
        return false;
    double *among = sizes + n_classes;
    for (size_t row = 0; row < count; row++) {
        double *sums = memset(beliefs_of(answers, row), 0, n_classes * sizeof *sums);
        for (size_t other = 0; other < count; other++)
            sums[guesses[other]] += sample->squares[row * count + other];
        sizes[guesses[row]]++;
        among[guesses[row]] += sums[guesses[row]];
    }
    for (size_t row = 0; row < count; row++) {
        double *nearness = beliefs_of(answers, row), best = -INFINITY, second = -INFINITY;
        for (size_t c = 0; c < n_classes; c++) {
            nearness[c] = sizes[c] > 0 ? (among[c] / (2 * sizes[c]) - nearness[c]) / sizes[c] : -INFINITY;
            second = fmax(second, fmin(best, nearness[c]));
            best = fmax(best, nearness[c]);
        }
        lead += isfinite(second) ? (best - second) / (double)count : 0;
    }
    for (size_t row = 0; row < count; row++)
        dense_softmax(beliefs_of(answers, row), n_classes, USUAL_LEAD / fmax(lead, 1e-12 * sample->variance));
    arena_free(&arena);
    return true;
}
