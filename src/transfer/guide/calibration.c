/* f = offsets + slope (values - their means), with the slope on a grid under a normal prior on its logarithm. */
#include "transfer/guide/calibration.h"

#include "base/dense.h"
#include "learn/prior.h"
#include "learn/solver.h"

#include <math.h>

enum { SLOPE_STEPS = 8, N_SLOPES = 2 * SLOPE_STEPS + 1 };
static const double LOG_STEP = 0.2;
/* The spreads of that prior. */
static const double OF_SCORES = 0.8, OF_LOG_ODDS = 0.5, OF_SAME_UNITS = 0.2, OF_OTHER_UNITS = 0.5;
/* As log odds, scores usually put the right one of two classes this far ahead, and further with each further class. In
 * other units, values usually have this correlation with the data's. */
static const double USUAL_LEAD = 1.5, USUAL_CORRELATION = 0.8;
/* Log odds that are best multiplied by less than this count as scores. */
static const double OVERCONFIDENT = 0.55;
/* In nats: what other units cost, and the most that a level far from the data's adds to their odds. */
static const double OTHER_UNITS_COST = 1.5, MOST_FROM_LEVEL = 3;
/* Values that vary less, beside their size, are rounding errors. */
static const double LEAST_SPREAD = 1e-9;

typedef struct {
    Run *run;
    Examples examples;
    size_t *outputs; /* that count */
    Lines centred, values, slopes;
    double *means, *totals; /* per such output: of the values, and of its rows' weights */
    double slope, spread;
} Scored;

static double evaluate(void *context, const Lines *point, const Lines *gradient) {
    const Scored *scored = context;
    const double *offsets = *point->at;
    for (size_t c = 0; c < scored->values.count; c++)
        for (size_t r = 0; r < scored->values.width; r++)
            scored->values.at[c][r] = offsets[c] + scored->slope * scored->centred.at[c][r];
    double loss = likelihood_loss(&scored->examples, &scored->values, &scored->slopes, NULL);
    for (size_t c = 0; c < scored->values.count; c++)
        gradient->at[0][c] = dense_sum(scored->slopes.at[c], scored->slopes.width) + offsets[c] / OPEN_OFFSET_VARIANCE;
    return loss + lines_inner(point, point) / (2 * OPEN_OFFSET_VARIANCE);
}

static void precondition(void *context, const Lines *gradient, const Lines *step) {
    const Scored *scored = context;
    for (size_t c = 0; c < gradient->width; c++)
        step->at[0][c] = gradient->at[0][c] / (scored->totals[c] / 2 + 1 / OPEN_OFFSET_VARIANCE);
}

/* With the best offsets, which it leaves in `offsets`. For a value, the noise's variance is the best too. */
static double log_likelihood(Scored *scored, double slope, const Lines *offsets) {
    const Examples *examples = &scored->examples;
    Minimum minimum = {0};
    scored->slope = slope;
    if (scored->values.count > 1) {
        minimise(scored->run, &(Objective){scored, evaluate, precondition, 0.01, 0, 30}, offsets, &minimum);
        return -minimum.value;
    }
    double total = *scored->totals,
           mean = **offsets->at = dense_dot(examples->weights, examples->targets, examples->count) / total;
    for (size_t r = 0; r < examples->count; r++)
        minimum.value += examples->weights[r] * pow(examples->targets[r] - mean - slope * scored->centred.at[0][r], 2);
    return -fmax(0, total - 1) / 2 * log(minimum.value + 1e-12);
}

/* Returns the log of the mean likelihood under the prior, and multiplies the usual slope by its posterior's ratio. */
static double weigh_slopes(Scored *scored, double spread, const Lines *offsets, double *slope) {
    double logs[N_SLOPES], top = -INFINITY, priors = 0, total = 0, steps = 0;
    for (int k = 0; k < N_SLOPES; k++)
        top = fmax(top, logs[k] = log_likelihood(scored, *slope * exp(LOG_STEP * (k - SLOPE_STEPS)), offsets));
    for (int k = 0; k < N_SLOPES; k++) {
        double prior = exp(-pow(LOG_STEP * (k - SLOPE_STEPS) / spread, 2) / 2);
        priors += prior;
        total += prior * exp(logs[k] - top);
        steps += prior * exp(logs[k] - top) * (k - SLOPE_STEPS);
    }
    *slope *= exp(LOG_STEP * steps / total);
    return top + log(total / priors);
}

static bool pick_rows(Arena *arena, const Training *training, const double *factors, size_t *picks, Scored *scored) {
    const Examples *sample = &training->sample;
    size_t n_outputs = training->n_outputs, count = 0, *place_of = arena_array(arena, n_outputs, sizeof *place_of);
    scored->outputs = arena_buffer(arena, n_outputs, sizeof(size_t));
    scored->means = arena_array(arena, n_outputs, sizeof(double));
    scored->totals = arena_array(arena, n_outputs, sizeof(double));
    for (size_t r = 0; !arena->failed && r < training->n_sampled; r++) {
        size_t c = n_outputs > 1 ? (size_t)sample->targets[r] : 0;
        if (factors[c] == 0)
            continue;
        if (place_of[c] == 0) {
            scored->outputs[scored->values.count] = c;
            place_of[c] = ++scored->values.count;
        }
        scored->totals[place_of[c] - 1] += sample->weights[r];
        picks[count++] = r;
    }
    if (arena->failed || !examples_pick(arena, sample, picks, count, &scored->examples))
        return false;
    for (size_t r = 0; n_outputs > 1 && r < count; r++)
        scored->examples.targets[r] = (double)(place_of[(size_t)scored->examples.targets[r]] - 1);
    return true;
}

static bool open_scored(Run *run, Arena *arena, const Training *training, const Lines *values, const double *factors,
                        Scored *scored) {
    size_t *picks = arena_buffer(arena, training->sample.count, sizeof *picks);
    *scored = (Scored){run};
    if (!picks || !pick_rows(arena, training, factors, picks, scored))
        return run_out_of_memory(run);
    const Examples *examples = &scored->examples;
    if (!lines_new(run, arena, scored->values.count, examples->count, &scored->centred) ||
        !lines_copy(run, arena, &scored->centred, &scored->values) ||
        !lines_copy(run, arena, &scored->centred, &scored->slopes))
        return false;
    for (size_t c = 0; c < scored->centred.count; c++)
        for (size_t r = 0; r < examples->count; r++)
            scored->centred.at[c][r] = values->at[scored->outputs[c]][picks[r]];
    centre_classes(&scored->centred);
    double total = dense_sum(examples->weights, examples->count), squares = 0;
    for (size_t c = 0; c < scored->centred.count; c++) {
        scored->means[c] = dense_dot(examples->weights, scored->centred.at[c], examples->count) / total;
        for (size_t r = 0; r < examples->count; r++)
            squares += examples->weights[r] / total * pow(scored->centred.at[c][r] -= scored->means[c], 2);
    }
    scored->spread = sqrt(squares);
    return true;
}

/* Returns whether the values may stand as they are. */
static bool weigh_classes(Scored *scored, ValueKind kind, const Lines *offsets, Calibration *calibration) {
    double count = (double)scored->values.count;
    double usual = USUAL_LEAD * (1 + log(count - 1)) * sqrt(1 - 1 / count) / scored->spread;
    calibration->slope = kind == VALUES_TRUE ? 1 : usual;
    calibration->log_factor =
        weigh_slopes(scored, kind == VALUES_TRUE ? OF_LOG_ODDS : OF_SCORES, offsets, &calibration->slope);
    if (kind == VALUES_TRUE && calibration->slope < OVERCONFIDENT && usual < 1)
        calibration->log_factor =
            fmax(calibration->log_factor, weigh_slopes(scored, OF_SCORES, offsets, &usual) - OTHER_UNITS_COST);
    return kind == VALUES_TRUE && calibration->slope >= OVERCONFIDENT;
}

static bool weigh_values(Scored *scored, const Lines *offsets, Calibration *calibration) {
    const Examples *examples = &scored->examples;
    calibration->slope = USUAL_CORRELATION / scored->spread;
    double same =
        weigh_slopes(scored, OF_SAME_UNITS, offsets, &(double){1}) - fmin(MOST_FROM_LEVEL, pow(*scored->means, 2) / 8);
    double other = weigh_slopes(scored, OF_OTHER_UNITS, offsets, &calibration->slope) - OTHER_UNITS_COST, product = 0,
           squares = 0;
    for (size_t r = 0; r < examples->count; r++) {
        product += examples->weights[r] * examples->targets[r] * scored->centred.at[0][r];
        squares += examples->weights[r] * pow(examples->targets[r] - **offsets->at, 2);
    }
    calibration->correlation = squares > 0 ? fmax(-1, product / (scored->spread * sqrt(squares * *scored->totals))) : 0;
    calibration->log_factor = fmax(same, other);
    return same >= other;
}

static void add_class_gains(const Scored *scored, double sign, double *gains) {
    for (size_t r = 0; scored->values.count > 1 && r < scored->examples.count; r++) {
        size_t c = (size_t)scored->examples.targets[r];
        double weight = scored->examples.weights[r];
        gains[scored->outputs[c]] += sign * weight * log(fmax(1e-300, 1 + scored->slopes.at[c][r] / weight));
    }
}

static bool calibrate_in(Run *run, Arena *arena, const Training *training, const Lines *values, const double *factors,
                         ValueKind kind, Calibration *calibration) {
    Scored scored;
    Lines offsets;
    if (!open_scored(run, arena, training, values, factors, &scored) ||
        !lines_new(run, arena, 1, scored.values.count, &offsets))
        return false;
    if (training->n_outputs > 1 ? scored.values.count < 2
                                : scored.examples.count < 2) /* nothing can speak against them */
        return true;
    if (!(scored.spread > LEAST_SPREAD * (1 + fabs(*scored.means)))) {
        calibration->log_factor = NAN;
        return true;
    }
    double flat = log_likelihood(&scored, 0, &offsets);
    add_class_gains(&scored, -1, calibration->class_gains);
    bool may_stand = training->n_outputs > 1 ? weigh_classes(&scored, kind, &offsets, calibration)
                                             : weigh_values(&scored, &offsets, calibration);
    calibration->log_factor -= flat;
    log_likelihood(&scored, calibration->slope, &offsets);
    add_class_gains(&scored, 1, calibration->class_gains);
    calibration->slope = may_stand ? 1 : calibration->slope;
    calibration->strength = calibration->slope * scored.spread;
    calibration->is_rescaled = !may_stand;
    return run_ok(run);
}

bool calibrate_values(Run *run, Arena *arena, const Training *training, const Lines *values, const double *factors,
                      ValueKind kind, Calibration *calibration) {
    Arena scratch = {0};
    *calibration = (Calibration){0, 1, false, 1, NAN, arena_array(arena, training->n_outputs, sizeof(double))};
    bool ok = run_granted(run, arena) && calibrate_in(run, &scratch, training, values, factors, kind, calibration);
    arena_free(&scratch);
    return ok;
}
