#include "report/estimates.h"

#include "base/distributions.h"
#include "base/ranking.h"
#include "predict/forecasts.h"
#include "report/significance.h"

#include <math.h>
#include <string.h>

enum { LEAST_UNITS = 5, LEAST_PER_CLASS = 5, LEAST_FOR_RMSE = 30, NEWTON_STEPS = 30 };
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

/* How many rows are of a kind, and in how many groups those are. */
typedef struct {
    double rows, units;
} Holders;

typedef bool (*IsOfKind)(const Case *each, double kind);

static bool is_of_class(const Case *each, double number) {
    return isnan(number) || each->truth == number;
}

static bool is_of_other_class(const Case *each, double number) {
    return each->truth != number;
}

static bool has_outcome(const Case *each, double came_true) {
    return each->came_true == (came_true != 0);
}

static Holders count_holders(const Cases *cases, IsOfKind is_of_kind, double kind) {
    Holders holders = {0};
    for (const Case *each = cases->cases; each < cases->cases + cases->count; each++) {
        if (is_of_kind(each, kind)) {
            holders.rows++;
            holders.units += !cases->has_groups || cases->group_sums[each->group]++ == 0;
        }
    }
    for (size_t i = 0; cases->has_groups && i < cases->count; i++)
        cases->group_sums[cases->cases[i].group] = 0;
    return holders;
}

/* A figure that rests on some rows is known no better than their groups allow. */
static Spread resting_on(const Cases *cases, Spread spread, Holders holders, double least_rows) {
    if (holders.rows < least_rows || holders.units < LEAST_UNITS) {
        spread.reach = NAN;
    } else if (cases->has_groups && holders.units < spread.units) {
        spread.error *= sqrt(holders.units / (holders.units - 1) * (spread.units - 1) / spread.units);
        spread.reach = interval_reach((size_t)holders.units - 1);
        spread.units = holders.units;
    }
    return spread;
}

static Spread resting_on_outcomes(const Cases *cases, Spread spread) {
    return resting_on(cases, resting_on(cases, spread, count_holders(cases, has_outcome, 0), LEAST_EVENTS),
                      count_holders(cases, has_outcome, 1), LEAST_EVENTS);
}

/* For a positive figure whose spread is that of its logarithm. */
static Estimate by_factors(double value, Spread spread) {
    double factor = exp(spread.reach * spread.error);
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

static bool is_right(const Case *each) {
    return each->answer == each->truth;
}

static bool is_covered(const Case *each) {
    return each->is_covered;
}

/* Of all the rows, or of one class's. Groups count as the independent rows that would give the same spread. */
static Estimate share_of(const Cases *cases, bool (*holds)(const Case *), double only_class) {
    Holders holders = count_holders(cases, is_of_class, only_class);
    double rows = holders.rows, share = 0;
    for (const Case *each = cases->cases; each < cases->cases + cases->count; each++)
        share += is_of_class(each, only_class) && holds(each);
    share /= rows;
    if (!cases->has_groups)
        return estimate_share(share, rows, rows >= LEAST_UNITS ? interval_reach(SIZE_MAX) : (double)NAN);
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[i] = is_of_class(&cases->cases[i], only_class) ? (holds(&cases->cases[i]) - share) / rows : 0;
    Spread spread = resting_on(cases, spread_of(cases), holders, LEAST_UNITS);
    double effective = spread.error > 1e-12 ? share * (1 - share) / pow(spread.error, 2) : holders.units;
    return estimate_share(share, fmin(rows, effective), spread.reach);
}

Estimate estimate_accuracy(const Cases *cases) {
    return scaled(share_of(cases, is_right, NAN), 100);
}

Estimate estimate_coverage(const Cases *cases) {
    return scaled(share_of(cases, is_covered, NAN), 100);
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
        Estimate recall = share_of(cases, is_right, (double)c);
        sum += recall.value;
        below += sizes[c] < LEAST_PER_CLASS ? (double)NAN : pow(recall.value - recall.low, 2);
        above += sizes[c] < LEAST_PER_CLASS ? (double)NAN : pow(recall.high - recall.value, 2);
        count++;
    }
    arena_free(&arena);
    return scaled((Estimate){sum, sum - sqrt(below), sum + sqrt(above)}, 100 / count);
}

/* With the spread of its logarithm. */
static double positive_mean(const Cases *cases, double (*loss)(const Case *), Spread *spread) {
    double mean = 0, count = (double)cases->count;
    for (size_t i = 0; i < cases->count; i++)
        mean += (cases->influences[i] = loss(&cases->cases[i])) / count;
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[i] = mean > 0 ? (cases->influences[i] / mean - 1) / count : 0;
    *spread = spread_of(cases);
    return mean;
}

static double extent(const Case *each) {
    return each->extent;
}

Estimate estimate_extent(const Cases *cases) {
    Spread spread;
    double mean = positive_mean(cases, extent, &spread);
    return by_factors(mean, spread);
}

static double brier(const Case *each) {
    return each->brier;
}

Estimate estimate_brier(Run *run, const Cases *cases) {
    Arena arena = {0};
    const size_t *sizes = count_classes(run, &arena, cases);
    size_t largest = 0;
    for (size_t c = 0; sizes && c < cases->n_classes; c++)
        largest = sizes[c] > sizes[largest] ? c : largest;
    arena_free(&arena);
    Spread spread;
    double mean = usual_brier(positive_mean(cases, brier, &spread), cases->n_classes);
    return by_factors(
        mean, resting_on(cases, spread, count_holders(cases, is_of_other_class, (double)largest), LEAST_EVENTS));
}

/* Of one class against the rest, by each row's place among the others (DeLong et al. 1988). Adds to the influences.
 * `order` has the rows' scores. */
static double add_auc(const Cases *cases, double event, double n_events, Ranked *order) {
    double sizes[2] = {(double)cases->count - n_events, n_events}, above[2] = {0, 0}, auc = 0;
    ranking_sort(order, cases->count);
    for (size_t first = 0, end = 0; first < cases->count; first = end) {
        double tied[2] = {0, 0};
        for (; end < cases->count && (end == first || order[end].key == order[first].key); end++)
            tied[cases->cases[order[end].index].truth == event]++;
        double places[2] = {(above[1] + tied[1] / 2) / sizes[1], 1 - (above[0] + tied[0] / 2) / sizes[0]};
        for (size_t i = first; i < end; i++)
            order[i].key = places[cases->cases[order[i].index].truth == event];
        auc += tied[1] * places[1] / sizes[1];
        above[0] += tied[0];
        above[1] += tied[1];
    }
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[order[i].index] += (order[i].key - auc) / sizes[cases->cases[order[i].index].truth == event];
    return auc;
}

/* A class that the model lacks has the probability 0 in all rows. */
static double score_for(const Cases *cases, const Case *each, size_t event) {
    return !each->probabilities ? each->score : event < cases->n_probabilities ? each->probabilities[event] : 0;
}

/* On the scale of log odds. */
Estimate estimate_auc(Run *run, const Cases *cases) {
    Arena arena = {0};
    Ranked *order = arena_buffer(&arena, cases->count, sizeof *order);
    Holders fewest = {INFINITY, INFINITY};
    double auc = 0, count = 0;
    memset(cases->influences, 0, cases->count * sizeof(double));
    for (size_t c = 0; run_granted(run, &arena) && c < cases->n_classes; c++) {
        Holders holders = count_holders(cases, is_of_class, (double)c);
        if (holders.rows == 0 || holders.rows == (double)cases->count)
            continue;
        fewest = (Holders){fmin(fewest.rows, holders.rows), fmin(fewest.units, holders.units)};
        if (c == 0 && !cases->cases->probabilities) /* the other's is the same */
            continue;
        for (size_t i = 0; i < cases->count; i++)
            order[i] = (Ranked){score_for(cases, &cases->cases[i], c), i};
        auc += add_auc(cases, (double)c, holders.rows, order);
        count++;
    }
    arena_free(&arena);
    if (count == 0)
        return UNKNOWN;
    auc /= count;
    Spread spread = resting_on(cases, spread_of(cases), fewest, count > 2 ? LEAST_PER_CLASS : LEAST_EVENTS);
    if (!(auc > 1e-12 && auc < 1 - 1e-12)) /* no pair is out of order, so the smallest class bounds what is not seen */
        return estimate_share(round(auc), fewest.units, spread.reach);
    spread.error /= count * auc * (1 - auc);
    Estimate odds = by_factors(auc / (1 - auc), spread);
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
        at.gradient[0] += cases->cases[i].came_true - fitted;
        at.gradient[1] += (cases->cases[i].came_true - fitted) * x;
        at.information[0] += weight;
        at.information[1] += weight * x;
        at.information[2] += weight * x * x;
    }
    at.determinant = at.information[0] * at.information[2] - pow(at.information[1], 2);
    return at;
}

/* Where the log odds part the classes, or do not vary, there is no slope. */
Estimate estimate_calibration_slope(const Cases *cases) {
    double *odds = cases->influences, events = count_holders(cases, has_outcome, 1).rows,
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
        double residual = cases->cases[i].came_true - 1 / (1 + exp(-intercept - slope * odds[i]));
        odds[i] = residual * (at.information[0] * odds[i] - at.information[1]) / at.determinant;
    }
    Spread spread = resting_on_outcomes(cases, spread_of(cases));
    double error = fmax(cases->has_groups ? spread.error : 0, sqrt(at.information[0] / at.determinant));
    double reach = spread.reach * error;
    return (Estimate){slope, slope - reach, slope + reach};
}

Estimate estimate_observed_over_expected(const Cases *cases) {
    double observed = count_holders(cases, has_outcome, 1).rows, expected = 0;
    for (size_t i = 0; i < cases->count; i++)
        expected += cases->cases[i].probability;
    for (size_t i = 0; i < cases->count; i++)
        cases->influences[i] = observed > 0 && expected > 0
                                   ? cases->cases[i].came_true / observed - cases->cases[i].probability / expected
                                   : 0;
    return by_factors(observed / expected, resting_on_outcomes(cases, spread_of(cases)));
}

static double squared_error(const Case *each) {
    return pow(each->answer - each->truth, 2);
}

static double absolute_error(const Case *each) {
    return fabs(each->answer - each->truth);
}

/* Skewed errors have rare large ones that a sample mostly lacks, and then its spread is too small as well. So the
 * errors beyond the median, measured from the other end, are continued as lognormal. This gives the greatest size that
 * so many times the rows would show. `errors` fall, and `side` is 1 or -1. */
static double unseen_error(const Ranked *errors, size_t count, double side) {
    static const double MORE_ROWS = 20, MEAN_OF_HALF_NORMAL = 0.798;
    const Ranked *end = side > 0 ? errors : errors + count - 1;
    ptrdiff_t step = side > 0 ? 1 : -1, half = (ptrdiff_t)count / 2;
    double origin = end[step * (ptrdiff_t)(count - 1 - count / 50)].key, median = end[step * half].key - origin,
           logs = 0;
    for (ptrdiff_t i = 0; median != 0 && i < half; i++)
        logs += log((end[step * i].key - origin) / median) / (double)half;
    return fabs(origin + median * exp(logs / MEAN_OF_HALF_NORMAL * normal_reach(1 / (MORE_ROWS * (double)count))));
}

/* The greatest error that was seen, and one that may not have been. */
typedef struct {
    double seen, unseen;
} Tail;

static Tail measure_tail(Run *run, const Cases *cases) {
    Arena arena = {0};
    Tail tail = {0};
    size_t count = cases->count;
    Ranked *errors = arena_buffer(&arena, count, sizeof *errors);
    if (run_granted(run, &arena)) {
        for (size_t i = 0; i < count; i++)
            errors[i] = (Ranked){cases->cases[i].answer - cases->cases[i].truth, i};
        ranking_sort(errors, count);
        tail.seen = fmax(errors->key, -errors[count - 1].key);
        tail.unseen = fmax(tail.seen, fmax(unseen_error(errors, count, 1), unseen_error(errors, count, -1)));
    }
    arena_free(&arena);
    return tail;
}

/* `rise` is the part of the value that the unseen error would add. */
static Estimate allowing_for_tail(double value, Spread spread, double rise, bool has_interval) {
    static const double WEIGHT_OF_TAIL = 1.7;
    spread.reach = has_interval ? spread.reach : (double)NAN;
    Estimate estimate = by_factors(value, spread);
    if (value > 0 && !isnan(estimate.high))
        estimate.high = value + hypot(estimate.high - value, value * WEIGHT_OF_TAIL * rise);
    return estimate;
}

/* The part of the variation that is left. An unseen error would add to both. */
static Estimate estimate_left(const Cases *cases, double unseen_square) {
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
    double rise = (1 + unseen_square / errors) / (1 + unseen_square / squares) - 1;
    return allowing_for_tail(errors / squares, spread_of(cases), fmax(0, rise), cases->count >= LEAST_EVENTS);
}

ErrorEstimates estimate_errors(Run *run, const Cases *cases) {
    Tail tail = measure_tail(run, cases);
    Spread spread;
    double count = (double)cases->count, unseen_square = pow(tail.unseen, 2) - pow(tail.seen, 2);
    double mean = positive_mean(cases, squared_error, &spread);
    Estimate square = allowing_for_tail(mean, spread, unseen_square / (count * mean), count >= LEAST_FOR_RMSE);
    mean = positive_mean(cases, absolute_error, &spread);
    Estimate size = allowing_for_tail(mean, spread, (tail.unseen - tail.seen) / (count * mean), count >= LEAST_EVENTS);
    Estimate left = estimate_left(cases, unseen_square);
    return (ErrorEstimates){
        {sqrt(square.value), sqrt(square.low), sqrt(square.high)}, size, {1 - left.value, 1 - left.high, 1 - left.low}};
}
