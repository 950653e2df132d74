#include "transfer/guide/points_fit.h"

#include "base/dense.h"

#include <math.h>

/* The least noise in a row's class. */
static const double NOISE_OF_CLASSES = 0.1;
/* With so many rows in a class, half of the fit's level on them is taken for its own. */
static const double ROWS_FOR_LEVEL = 10;
/* The share is the mean of a grid, by the likelihood of held-out rows. Its prior is share^a (1 - share)^b: the points
 * say much beside bare margins, and little beside true log odds. */
static const double FOR_MARGINS[] = {2, 1}, FOR_LOG_ODDS[] = {0, 3};
enum { SHARE_STEPS = 10 };

/* Each domain's classes count alike. `log_shares` gets the sample's real shares. */
static bool pose_classes(Run *run, Arena *arena, const Sites *sites, Lines *targets, double *log_shares,
                         Regression *regression) {
    const Examples *sample = &sites->training->sample, *points = &sites->points->examples;
    size_t n_classes = sites->training->n_outputs, count = sites->kernel.count;
    size_t *domains = arena_array(arena, count, sizeof *domains);
    double *noises = arena_buffer(arena, count, sizeof *noises),
           *totals = arena_array(arena, n_classes, sizeof *totals);
    double usual = dense_sum(sample->weights, sample->count) / (double)n_classes;
    *regression = (Regression){targets, noises, domains};
    if (!lines_new(run, arena, n_classes, count, targets))
        return false;
    for (size_t r = 0; r < sample->count; r++)
        totals[(size_t)sample->targets[r]] += sample->weights[r];
    for (size_t c = 0; c < n_classes; c++)
        log_shares[c] = log((totals[c] + 0.5) / (usual + 0.5));
    for (size_t r = 0; r < count; r++) {
        bool is_own = r < sample->count;
        size_t c = (size_t)(is_own ? sample->targets[r] : points->targets[r - sample->count]);
        double weight = is_own ? sample->weights[r] * exp(-log_shares[c]) : points->weights[r - sample->count];
        noises[r] = weight > 0 ? NOISE_OF_CLASSES / weight : (double)INFINITY;
        domains[r] = is_own ? SIZE_MAX : sites->points->sources[r - sample->count];
        targets->at[c][r] = 1;
    }
    centre_classes(targets);
    return true;
}

/* From the log shares. The fit leans to the larger classes in spite of the weights, so its mean over the classes goes.
 */
static void find_offsets(const Regression *regression, const Lines *left_out, double slope, double *offsets) {
    double total = 0,
           part = (double)left_out->width / ((double)left_out->width + ROWS_FOR_LEVEL * (double)left_out->count);
    for (size_t r = 0; r < left_out->width; r++)
        total += 1 / regression->noises[r];
    for (size_t c = 0; c < left_out->count; c++)
        for (size_t r = 0; r < left_out->width; r++)
            offsets[c] -= part * slope * left_out->at[c][r] / regression->noises[r] / total;
}

static void to_log_odds(const Lines *values, double slope, const double *offsets) {
    for (size_t c = 0; c < values->count; c++)
        for (size_t r = 0; r < values->width; r++)
            values->at[c][r] = slope * values->at[c][r] + offsets[c];
}

static double weigh_share(Run *run, Arena *arena, const Posterior *posterior, const Lines *left_out,
                          const double *prior) {
    Lines mixed, slopes;
    double scores[SHARE_STEPS], share = 0;
    if (!lines_copy(run, arena, left_out, &mixed) || !lines_copy(run, arena, left_out, &slopes))
        return 0;
    for (size_t k = 0; k < SHARE_STEPS; k++) {
        double tried = (double)k / (SHARE_STEPS - 1), inner = ((double)k + 0.5) / SHARE_STEPS;
        lines_mix(&mixed, 0, tried, left_out);
        lines_mix(&mixed, 1, 1 - tried, &posterior->held_out);
        scores[k] = prior[0] * log(inner) + prior[1] * log(1 - inner) -
                    likelihood_loss(&posterior->judged, &mixed, &slopes, NULL);
    }
    dense_softmax(scores, SHARE_STEPS, 1);
    for (size_t k = 0; k < SHARE_STEPS; k++)
        share += scores[k] * (double)k / (SHARE_STEPS - 1);
    return share;
}

static bool add_in(Run *run, Arena *arena, const Sites *sites, bool is_calibrated, Posterior *posterior,
                   const Lines *weights) {
    const Training *training = sites->training;
    size_t n_classes = training->n_outputs;
    double *offsets = arena_buffer(arena, n_classes, sizeof *offsets),
           *ones = arena_buffer(arena, n_classes, sizeof *ones);
    Lines targets, values, fitted;
    Regression regression;
    Calibration calibration;
    for (size_t c = 0; ones && c < n_classes; c++)
        ones[c] = 1;
    if (!pose_classes(run, arena, sites, &targets, offsets, &regression) ||
        !lines_new(run, arena, n_classes, training->sample.count, &values) ||
        !lines_new(run, arena, n_classes, weights->width, &fitted) ||
        !sites_leave_one_out(run, sites, &regression, &values) ||
        !calibrate_values(run, arena, training, &values, ones, VALUES_SCORES, &calibration) ||
        isnan(calibration.log_factor))
        return run_ok(run);
    find_offsets(&regression, &values, calibration.slope, offsets);
    to_log_odds(&values, calibration.slope, offsets);
    double share = weigh_share(run, arena, posterior, &values, is_calibrated ? FOR_LOG_ODDS : FOR_MARGINS);
    if (!sites_add_fit(run, sites, &regression, &fitted) || !sites_values(run, sites, &fitted, &values))
        return false;
    to_log_odds(&values, calibration.slope, offsets);
    lines_mix(&posterior->values, 1 - share, share, &values);
    lines_mix(weights, 1 - share, share * calibration.slope, &fitted);
    for (size_t c = 0; c < n_classes; c++)
        weights->at[c][sites->basis->constant] +=
            share * (offsets[c] - (training->log_shares[c] > ABSENT_CLASS ? training->log_shares[c] : 0));
    posterior->slope *= 1 - share;
    posterior->unguided *= 1 - share;
    return true;
}

bool points_fit_add(Run *run, const Sites *sites, bool is_calibrated, Posterior *posterior, const Lines *weights) {
    Arena arena = {0};
    bool ok = add_in(run, &arena, sites, is_calibrated, posterior, weights);
    arena_free(&arena);
    return ok;
}
