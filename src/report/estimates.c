#include "report/estimates.h"

#include "base/ranking.h"
#include "report/significance.h"

#include <math.h>

enum { LEAST_UNITS = 5, LEAST_PER_CLASS = 5, NEWTON_STEPS = 30 };
static const Estimate UNKNOWN = {NAN, NAN, NAN};

typedef struct {
    double error, reach; /* the second is NaN with too few rows or groups */
    double units;
} Spread;

/* From cases->influences, which add up to 0. */
static Spread spread_of(const Cases *cases) {
    double squares = 0, *sums = cases->group_sums;
    size_t units = 0;
    for (size_t i = 0; cases->has_groups && i < cases->count; i++)
        sums[cases->cases[i].group] += cases->influences[i] + 1e-300; /* so that no group's sum is 0 */
    for (size_t i = 0; i < cases->count; i++) {
        double *sum = cases->has_groups ? &sums[cases->cases[i].group] : &cases->influences[i];
        squares += *sum * *sum;
        units += !cases->has_groups || *sum != 0;
        *sum = 0;
    }
    return (Spread){sqrt(squares * (double)units / ((double)units - 1)),
                    units >= LEAST_UNITS ? interval_reach(units - 1) : (double)NAN, (double)units};
}

/* For a positive figure whose spread is that of its logarithm. */
static Estimate by_factors(double value, Spread spread, bool has_interval) {
    double factor = has_interval ? exp(spread.reach * spread.error) : (double)NAN;
    return (Estimate){value, value / factor, value * factor};
}

static Estimate scaled(Estimate estimate, double factor) {
    return (Estimate){factor * estimate.value, factor * estimate.low, factor * estimate.high};
}

Estimate estimate_share(double share, double rows, double reach) {
    double pull = reach * reach / rows, centre = (share + pull / 2) / (1 + pull);
    double half = reach * sqrt(share * (1 - share) / rows + pull / rows / 4) / (1 + pull);
    return (Estimate){share, share == 0 ? 0 * half : centre - half, share == 1 ? 1 + 0 * half : centre + half};
}

/* Of all the rows, or of one class's. Groups count as the independent rows that would give the same spread. */
static Estimate share_right(const Cases *cases, double only_class) {
    double rows = 0, right = 0;
    for (const Case *each = cases->cases; each < cases->cases + cases->count; each++) {
        bool counts = isnan(only_class) || each->truth == only_class;
        rows += counts;
        right += counts && each->answer == each->truth;
    }
    double share = right / rows;
    if (!cases->has_groups)
        return estimate_share(share, rows, rows >= LEAST_UNITS ? interval_reach(SIZE_MAX) : (double)NAN);
    for (size_t i = 0; i < cases->count; i++) {
        const Case *each = &cases->cases[i];
        cases->influences[i] =
            isnan(only_class) || each->truth == only_class ? ((each->answer == each->truth) - share) / rows : 0;
    }
    Spread spread = spread_of(cases);
    double effective =
        spread.error > 1e-12 ? share * (1 - share) / pow(spread.error, 2) : spread.units * rows / (double)cases->count;
    return estimate_share(share, fmin(rows, effective), spread.reach);
}

Estimate estimate_accuracy(const Cases *cases) {
    return scaled(share_right(cases, NAN), 100);
}

/* NULL on failure. */
static size_t *count_classes(Run *run, Arena *arena, const Cases *cases) {
    size_t *sizes = arena_array(arena, cases->n_classes, sizeof *sizes);
    for (size_t i = 0; sizes && i < cases->count; i++)
        sizes[(size_t)cases->cases[i].truth]++;
    return run_granted(run, arena) ? sizes : NULL;
}

/* The classes' own intervals add up as variances do (Zou and Donner 2008). */
Estimate estimate_balanced(Run *run, const Cases *cases) {
    Arena arena = {0};
    const size_t *sizes = count_classes(run, &arena, cases);
    double sum = 0, below = 0, above = 0, count = 0;
    for (size_t c = 0; sizes && c < cases->n_classes; c++) {
        if (sizes[c] == 0)
            continue;
        Estimate recall = share_right(cases, (double)c);
        sum += recall.value;
        below += sizes[c] < LEAST_PER_CLASS ? (double)NAN : pow(recall.value - recall.low, 2);
        above += sizes[c] < LEAST_PER_CLASS ? (double)NAN : pow(recall.high - recall.value, 2);
        count++;
    }
    arena_free(&arena);
    return scaled((Estimate){sum, sum - sqrt(below), sum + sqrt(above)}, 100 / count);
}

static Estimate positive_mean(const Cases *cases, double (*loss)(const Case *), bool has_interval) {
    double mean = 0, count = (double)cases->count;
    for (size_t i = 0; i < cases->count; i++)
        mean += (cases->influences[i] = loss(&cases->cases[i])) / count;
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[i] = mean > 0 ? (cases->influences[i] / mean - 1) / count : 0;
    return by_factors(mean, spread_of(cases), has_interval);
}

static double brier(const Case *each) {
    return each->brier;
}

Estimate estimate_brier(Run *run, const Cases *cases) {
    Arena arena = {0};
    const size_t *sizes = count_classes(run, &arena, cases);
    size_t largest = 0;
    for (size_t c = 0; sizes && c < cases->n_classes; c++)
        largest = larger_size(largest, sizes[c]);
    arena_free(&arena);
    return positive_mean(cases, brier, cases->count - largest >= LEAST_EVENTS);
}

static double count_events(const Cases *cases) {
    double events = 0;
    for (size_t i = 0; i < cases->count; i++)
        events += cases->cases[i].truth == 1;
    return events;
}

static bool has_enough_events(const Cases *cases) {
    double events = count_events(cases);
    return fmin(events, (double)cases->count - events) >= LEAST_EVENTS;
}

/* By each row's place among the other class (DeLong et al. 1988), on the scale of log odds. */
Estimate estimate_auc(Run *run, const Cases *cases) {
    Arena arena = {0};
    double sizes[2] = {(double)cases->count - count_events(cases), count_events(cases)}, above[2] = {0, 0}, auc = 0;
    Ranked *order = arena_buffer(&arena, cases->count, sizeof *order);
    size_t count = run_granted(run, &arena) && sizes[0] * sizes[1] > 0 ? cases->count : 0;
    for (size_t i = 0; i < count; i++)
        order[i] = (Ranked){cases->cases[i].score, i};
    if (count > 0)
        ranking_sort(order, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied[2] = {0, 0};
        for (; end < count && (end == first || order[end].key == order[first].key); end++)
            tied[cases->cases[order[end].index].truth == 1]++;
        double places[2] = {(above[1] + tied[1] / 2) / sizes[1], 1 - (above[0] + tied[0] / 2) / sizes[0]};
        for (size_t i = first; i < end; i++)
            cases->influences[order[i].index] = places[cases->cases[order[i].index].truth == 1];
        auc += tied[1] * places[1] / sizes[1];
        above[0] += tied[0];
        above[1] += tied[1];
    }
    arena_free(&arena);
    if (count == 0)
        return UNKNOWN;
    for (size_t i = 0; i < count; i++)
        cases->influences[i] = (cases->influences[i] - auc) / sizes[cases->cases[i].truth == 1];
    Spread spread = spread_of(cases);
    if (!(auc > 1e-12 && auc < 1 - 1e-12)) /* no pair is out of order, so the smaller class bounds what is not seen */
        return estimate_share(round(auc), fmin(sizes[0], sizes[1]),
                              has_enough_events(cases) ? spread.reach : (double)NAN);
    spread.error /= auc * (1 - auc);
    Estimate odds = by_factors(auc / (1 - auc), spread, has_enough_events(cases));
    return (Estimate){auc, odds.low / (1 + odds.low), odds.high / (1 + odds.high)};
}

static double log_odds(const Case *each) {
    double probability = fmin(fmax(each->probability, 1e-12), 1 - 1e-12);
    return log(probability / (1 - probability));
}

/* Of a logistic regression of the truth on the model's log odds, at some intercept and slope. */
typedef struct {
    double gradient[2], information[3], determinant;
} Curvature;

static Curvature curvature_at(const Cases *cases, const double *odds, double intercept, double slope) {
    Curvature at = {0};
    for (size_t i = 0; i < cases->count; i++) {
        double x = odds[i], fitted = 1 / (1 + exp(-intercept - slope * x)), weight = fitted * (1 - fitted);
        at.gradient[0] += (cases->cases[i].truth == 1) - fitted;
        at.gradient[1] += ((cases->cases[i].truth == 1) - fitted) * x;
        at.information[0] += weight;
        at.information[1] += weight * x;
        at.information[2] += weight * x * x;
    }
    at.determinant = at.information[0] * at.information[2] - pow(at.information[1], 2);
    return at;
}

/* Where the log odds part the classes, or do not vary, there is no slope. */
Estimate estimate_calibration_slope(const Cases *cases) {
    double *odds = cases->influences, events = count_events(cases),
           intercept = log(events / ((double)cases->count - events)), slope = 0, step = 1;
    if (isnan(cases->cases->probability) || !isfinite(intercept))
        return UNKNOWN;
    for (size_t i = 0; i < cases->count; i++)
        odds[i] = log_odds(&cases->cases[i]);
    Curvature at = {0};
    for (int round = 0; round < NEWTON_STEPS && fabs(step) > 1e-10; round++) {
        at = curvature_at(cases, odds, intercept, slope);
        step = (at.information[0] * at.gradient[1] - at.information[1] * at.gradient[0]) / at.determinant;
        intercept += (at.information[2] * at.gradient[0] - at.information[1] * at.gradient[1]) / at.determinant;
        slope += step;
    }
    if (!(fabs(step) <= 1e-10 && at.determinant > 1e-9 * at.information[0] * at.information[2]))
        return UNKNOWN;
    for (size_t i = 0; i < cases->count; i++) {
        double residual = (cases->cases[i].truth == 1) - 1 / (1 + exp(-intercept - slope * odds[i]));
        odds[i] = residual * (at.information[0] * odds[i] - at.information[1]) / at.determinant;
    }
    Spread spread = spread_of(cases);
    double error = fmax(cases->has_groups ? spread.error : 0, sqrt(at.information[0] / at.determinant));
    double reach = has_enough_events(cases) ? spread.reach * error : (double)NAN;
    return (Estimate){slope, slope - reach, slope + reach};
}

Estimate estimate_observed_over_expected(const Cases *cases) {
    double observed = count_events(cases), expected = 0;
    for (size_t i = 0; i < cases->count; i++)
        expected += cases->cases[i].probability;
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[i] = observed > 0 && expected > 0
                                   ? (cases->cases[i].truth == 1) / observed - cases->cases[i].probability / expected
                                   : 0;
    return by_factors(observed / expected, spread_of(cases), has_enough_events(cases));
}

static double squared_error(const Case *each) {
    return pow(each->answer - each->truth, 2);
}

static double absolute_error(const Case *each) {
    return fabs(each->answer - each->truth);
}

Estimate estimate_rmse(const Cases *cases) {
    Estimate square = positive_mean(cases, squared_error, cases->count >= LEAST_EVENTS);
    return (Estimate){sqrt(square.value), sqrt(square.low), sqrt(square.high)};
}

Estimate estimate_mae(const Cases *cases) {
    return positive_mean(cases, absolute_error, cases->count >= LEAST_EVENTS);
}

Estimate estimate_r2(const Cases *cases) {
    double mean = 0, errors = 0, squares = 0;
    for (size_t i = 0; i < cases->count; i++)
        mean += cases->cases[i].truth / (double)cases->count;
    for (size_t i = 0; i < cases->count; i++) {
        errors += squared_error(&cases->cases[i]);
        squares += pow(cases->cases[i].truth - mean, 2);
    }
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[i] = errors * squares > 0 ? squared_error(&cases->cases[i]) / errors -
                                                          pow(cases->cases[i].truth - mean, 2) / squares
                                                    : 0;
    Estimate left = by_factors(errors / squares, spread_of(cases), cases->count >= LEAST_EVENTS);
    return (Estimate){1 - left.value, 1 - left.high, 1 - left.low};
}
