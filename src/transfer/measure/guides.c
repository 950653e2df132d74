#include "transfer/measure/guides.h"

#include "base/dense.h"
#include "transfer/measure/trend.h"

#include <math.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The values are standardised. Gamma is in units of 1 / the rows' total variance. */
static const double GAMMAS[] = {0.003, 0.05, 0.5};

/* Of the variance that the guide leaves: the part that is smooth. */
static const double SMOOTH_PARTS[] = {0.1, 0.5, 0.9, 0.99, 0.999};

/* Of the smooth part: what is a trend. */
static const double TREND_PARTS[] = {0, 0.8};

/* In other units, the guide's correlation with the values. In the same units, the variance that it leaves. */
static const double CORRELATIONS[] = {0.6, 0.9, 0.98}, LEFT_VARIANCES[] = {0.01, 0.05, 0.2, 0.6};
static const double SLOPE_VARIANCE = 0.03;

/* In the same units, the offset's variance in units of the variance that is left. An open one's density is as if its
 * variance were OPEN_OFFSET, in the values' units. */
static const double OFFSET_VARIANCES[] = {0.03, 0.3, INFINITY}, OPEN_OFFSET = 8;

/* In log evidence. Weighing the sources costs half the log of their number more. */
static const double OTHER_UNITS_COST = 1.5, SAME_UNITS_COST = 0.1, WEIGHED_SAME_UNITS_COST = 1.1;

/* Without a guide. A few values may span much less than the function does. */
static const double UNGUIDED_VARIANCES[] = {1, 3}, UNGUIDED_COSTS[] = {0.3, 1};

/* A trusted source makes doing without a guide this much less likely, in log evidence. */
static const double TRUST_COST = 3;

/* A source with the correlation r has the weight (1 - r^2)^(-SHARPNESS n). */
static const double SHARPNESS = 0.35;

/* The priors are rough, so the evidence counts a little less than in full. */
static const double EVIDENCE_POWER = 0.8;

/* A source is dropped if it adds under this part of what the best does. All are if together they add this part of the
 * values' spread. */
static const double LEAST_PART = 0.1;

enum {
    N_GUIDES = 2,
    PRIORS_PER_GUIDE = COUNT_OF(CORRELATIONS) + COUNT_OF(LEFT_VARIANCES) * COUNT_OF(OFFSET_VARIANCES),
    MOST_PRIORS = COUNT_OF(UNGUIDED_COSTS) + (size_t)N_GUIDES * PRIORS_PER_GUIDE
};

/* Centred, with a variance of 1. */
typedef struct {
    double *values; /* per row */
    double *parts;  /* per source: its factor in them */
} Guide;

typedef struct {
    size_t guide;
    double slope, slope_variance, left_variance, cost;
    double offset, offset_variance; /* of the function's mean over the rows */
} Prior;

/* The sum of the posterior means under their weights, which are exp(log evidence - top). */
typedef struct {
    double top, total, log_gamma, offset, slopes[N_GUIDES];
    double *coefficients; /* per row of the RBF kernel, and then per row of the trend's */
} Average;

typedef struct {
    Run *run;
    const GuideData *data;
    double mean, spread, variance; /* of the values; and the rows' total variance */
    double *z, *squares;           /* the standardised values; between the rows */
    double *source_means, *source_spreads, *correlations;
    bool *counts; /* per source */
    Guide guides[N_GUIDES];
    size_t n_priors;
    Prior priors[MOST_PRIORS];
    Trend trend;
    double *trend_kernel; /* between the rows */
    double **factor, *solved[N_GUIDES + 2];
} Averager;

static double mean_of(const double *numbers, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += (numbers[i] - numbers[0]) / (double)count;
    return numbers[0] + mean;
}

static double spread_about(const double *numbers, size_t count, double mean) {
    double length = 0;
    for (size_t i = 0; i < count; i++)
        length = hypot(length, numbers[i] - mean);
    return length / sqrt((double)count);
}

static void measure_sources(const Averager *averager) {
    const GuideData *data = averager->data;
    for (size_t s = 0; s < data->n_sources; s++) {
        const double *predictions = data->predictions[s];
        averager->correlations[s] = NAN;
        if (!predictions)
            continue;
        double mean = averager->source_means[s] = mean_of(predictions, data->count), product = 0;
        double spread = averager->source_spreads[s] = spread_about(predictions, data->count, mean);
        averager->counts[s] = isnormal(spread) && spread > 1e-12 * fabs(mean);
        for (size_t i = 0; averager->counts[s] && i < data->count; i++)
            product += averager->z[i] * (predictions[i] - mean) / spread / (double)data->count;
        averager->correlations[s] = averager->counts[s] ? fmax(-0.999, fmin(0.999, product)) : (double)NAN;
    }
}

static void add_prior(Averager *averager, Prior prior) {
    averager->priors[averager->n_priors++] = prior;
}

/* The guide's parts come in as the sources' weights. */
static void add_guide(Averager *averager, size_t number, double cost) {
    const GuideData *data = averager->data;
    const Guide *guide = &averager->guides[number];
    double total = 0, offset = 0;
    for (size_t s = 0; s < data->n_sources; s++)
        total += guide->parts[s];
    memset(guide->values, 0, data->count * sizeof(double));
    for (size_t s = 0; s < data->n_sources; s++)
        for (size_t i = 0; guide->parts[s] > 0 && i < data->count; i++)
            guide->values[i] += guide->parts[s] / total * (data->predictions[s][i] - averager->source_means[s]);
    double spread = spread_about(guide->values, data->count, 0), slope = spread / averager->spread;
    if (!isnormal(spread))
        return;
    for (size_t i = 0; i < data->count; i++)
        guide->values[i] /= spread;
    for (size_t s = 0; s < data->n_sources; s++) {
        offset += guide->parts[s] > 0
                      ? guide->parts[s] / total * (averager->source_means[s] - averager->mean) / averager->spread
                      : 0;
        guide->parts[s] /= total * spread;
    }
    for (const double *r = CORRELATIONS; r < CORRELATIONS + COUNT_OF(CORRELATIONS); r++)
        add_prior(averager, (Prior){number, *r, SLOPE_VARIANCE, 1 - *r * *r, cost + OTHER_UNITS_COST, 0, INFINITY});
    cost += number ? WEIGHED_SAME_UNITS_COST : SAME_UNITS_COST;
    for (size_t i = 0; slope < 1e6 && i < COUNT_OF(LEFT_VARIANCES); i++)
        for (size_t j = 0; j < COUNT_OF(OFFSET_VARIANCES); j++)
            add_prior(averager, (Prior){number, slope, SLOPE_VARIANCE * slope * slope, LEFT_VARIANCES[i], cost, offset,
                                        OFFSET_VARIANCES[j] * LEFT_VARIANCES[i]});
}

static void list_priors(Averager *averager) {
    const GuideData *data = averager->data;
    double best = 0, count = 0, trust = 0;
    for (size_t s = 0; s < data->n_sources; s++) {
        trust = averager->counts[s] && data->sources[s].trusted ? TRUST_COST : trust;
        best = averager->counts[s] ? fmax(best, averager->correlations[s]) : best;
        count += !isnan(averager->correlations[s]);
    }
    for (size_t s = 0; s < data->n_sources; s++) {
        double r = averager->counts[s] ? averager->correlations[s] : 0;
        averager->guides[0].parts[s] = averager->counts[s];
        averager->guides[1].parts[s] =
            r > 0 ? pow((1 - best * best) / (1 - r * r), SHARPNESS * (double)data->count) : 0;
    }
    averager->n_priors = 0;
    for (size_t i = 0; i < COUNT_OF(UNGUIDED_COSTS); i++)
        add_prior(averager, (Prior){.left_variance = UNGUIDED_VARIANCES[i],
                                    .cost = UNGUIDED_COSTS[i] + trust,
                                    .offset_variance = INFINITY});
    add_guide(averager, 0, 0);
    add_guide(averager, 1, log(fmax(1, count)) / 2);
}

/* Returns the new term's weight. */
static double make_room_for(Average *average, size_t count, double log_weight) {
    double kept = exp(fmin(0, average->top - log_weight));
    average->top = fmax(average->top, log_weight);
    average->total *= kept;
    average->log_gamma *= kept;
    average->offset *= kept;
    for (size_t g = 0; g < N_GUIDES; g++)
        average->slopes[g] *= kept;
    for (size_t i = 0; kept < 1 && i < 2 * count; i++)
        average->coefficients[i] *= kept;
    return exp(log_weight - average->top);
}

/* One covariance C = smooth K + trend L + noise I. As the offset is free, it acts through P = C^-1 - C^-1 1 1' C^-1 /
 * 1' C^-1 1.
 */
typedef struct {
    double gamma, smooth, trend, noise, log_determinant;
    double offsets[N_GUIDES + 1]; /* 1' C^-1 v / 1' C^-1 1, for each guide and then for z */
} Covariance;

static bool factor_covariance(const Averager *averager, double gamma, double smooth_part, double trend_part,
                              Covariance *covariance) {
    size_t count = averager->data->count;
    double mean = 0, *ones = averager->solved[N_GUIDES + 1], total = 0;
    for (size_t i = 0; i < count * count; i++)
        mean += exp(-gamma * averager->squares[i]) / (double)(count * count);
    *covariance = (Covariance){gamma, smooth_part * (1 - trend_part) / fmax(1 - mean, 1e-6), smooth_part * trend_part,
                               1 - smooth_part};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++)
            averager->factor[i][j] = covariance->smooth * exp(-gamma * averager->squares[i * count + j]) +
                                     covariance->trend * averager->trend_kernel[i * count + j];
        averager->factor[i][i] += covariance->noise;
        ones[i] = 1;
    }
    if (!cholesky_factor(averager->run, averager->factor, count, "the kernel"))
        return false;
    cholesky_solve(averager->factor, count, ones);
    for (size_t i = 0; i < count; i++) {
        total += ones[i];
        covariance->log_determinant += 2 * log(averager->factor[i][i]);
    }
    covariance->log_determinant += log(total);
    for (size_t v = 0; v <= N_GUIDES; v++) {
        double *solved = memcpy(averager->solved[v], v < N_GUIDES ? averager->guides[v].values : averager->z,
                                count * sizeof(double));
        covariance->offsets[v] = dense_dot(ones, solved, count) / total;
        cholesky_solve(averager->factor, count, solved);
        for (size_t i = 0; i < count; i++)
            solved[i] -= covariance->offsets[v] * ones[i];
    }
    return true;
}

/* The values' mean, which is 0, is the function's mean over the rows plus that of the noise, and is independent of all
 * else. Returns its log evidence, and sets how far the prior moves the function. */
static double weigh_offset(const Prior *prior, double noise_variance, double *shift) {
    double variance = prior->offset_variance + noise_variance;
    *shift = isinf(variance) ? 0 : prior->offset * noise_variance / variance;
    return isinf(variance) ? 0 : -(log(variance / OPEN_OFFSET) + prior->offset * prior->offset / variance) / 2;
}

static void add_posterior(const Averager *averager, const Covariance *covariance, const Prior *prior,
                          Average *average) {
    size_t count = averager->data->count;
    const double *g = averager->guides[prior->guide].values, *pg = averager->solved[prior->guide],
                 *pz = averager->solved[N_GUIDES];
    double left = prior->left_variance, b = prior->slope;
    double gg = dense_dot(g, pg, count) / left, gz = dense_dot(g, pz, count) / left,
           zz = dense_dot(averager->z, pz, count) / left;
    double widening = 1 + prior->slope_variance * gg, pull = gz - b * gg,
           change = prior->slope_variance * pull / widening;
    double misfit = zz - 2 * b * gz + b * b * gg - pull * change;
    double log_evidence = -(covariance->log_determinant + (double)(count - 1) * log(left) + log(widening) + misfit) / 2;
    double shift;
    log_evidence += weigh_offset(prior, left * covariance->noise / (double)count, &shift);
    if (!isfinite(log_evidence)) /* a source's values are far out of range */
        return;
    double weight = make_room_for(average, count, EVIDENCE_POWER * (log_evidence - prior->cost));
    b += change;
    average->total += weight;
    average->log_gamma += weight * log(covariance->gamma);
    average->slopes[prior->guide] += weight * b;
    average->offset += weight * (shift + covariance->offsets[N_GUIDES] - b * covariance->offsets[prior->guide]);
    for (size_t i = 0; i < count; i++) {
        average->coefficients[i] += weight * covariance->smooth * (pz[i] - b * pg[i]);
        average->coefficients[count + i] += weight * covariance->trend * (pz[i] - b * pg[i]);
    }
}

/* Over all priors, at these gammas. */
static bool average_over(Averager *averager, const double *gammas, size_t n_gammas, GuideFit *fit) {
    const GuideData *data = averager->data;
    Average average = {.top = -1e300, .coefficients = memset(fit->coefficients, 0, 2 * data->count * sizeof(double))};
    size_t n_trends = averager->trend.count ? COUNT_OF(TREND_PARTS) : 1;
    for (size_t i = 0; i < n_gammas * COUNT_OF(SMOOTH_PARTS); i++) {
        for (size_t t = 0; t < n_trends; t++) {
            Covariance covariance;
            if (!run_continues(averager->run) ||
                !factor_covariance(averager, gammas[i % n_gammas], SMOOTH_PARTS[i / n_gammas], TREND_PARTS[t],
                                   &covariance))
                return false;
            for (size_t p = 0; p < averager->n_priors; p++)
                add_posterior(averager, &covariance, &averager->priors[p], &average);
        }
    }
    double unit = averager->spread / average.total;
    fit->gamma = exp(average.log_gamma / average.total);
    fit->rho = -averager->mean - unit * average.offset;
    for (size_t i = 0; i < 2 * data->count; i++)
        fit->coefficients[i] *= unit;
    for (size_t s = 0; s < data->n_sources; s++) {
        fit->mix[s] = 0;
        for (size_t g = 0; averager->counts[s] && g < N_GUIDES; g++)
            fit->mix[s] += unit * average.slopes[g] * averager->guides[g].parts[s];
        fit->rho += averager->counts[s] ? fit->mix[s] * averager->source_means[s] : 0;
    }
    return true;
}

/* The trend goes with the last of them. */
static void drop_weak_sources(Averager *averager, const GuideFit *fit) {
    bool any_counts = false;
    double most = 0, total = 0;
    for (size_t s = 0; s < averager->data->n_sources; s++) {
        most = fmax(most, fit->mix[s] * averager->source_spreads[s]);
        total += fit->mix[s] * averager->source_spreads[s];
    }
    for (size_t s = 0; s < averager->data->n_sources; s++) {
        /* The standard error of a correlation is about 1 / sqrt(n - 1). */
        double r = averager->correlations[s], errors = r * sqrt((double)averager->data->count - 1);
        averager->counts[s] &= (averager->data->sources[s].trusted && errors > -1.5) ||
                               (r > 0 && total >= LEAST_PART * averager->spread &&
                                fit->mix[s] * averager->source_spreads[s] >= LEAST_PART * most);
        any_counts |= averager->counts[s];
    }
    if (!any_counts)
        averager->trend = (Trend){0};
}

/* It follows the weighted guide. */
static bool measure_trend(Averager *averager, Arena *arena) {
    const GuideData *data = averager->data;
    if (data->unscaled && !trend_measure(averager->run, arena, data->unscaled, data->count, data->sources,
                                         averager->guides[1].parts, data->n_sources, &averager->trend))
        return false;
    for (size_t i = 0; i < data->count; i++)
        for (size_t j = 0; j <= i; j++)
            averager->trend_kernel[i * data->count + j] = trend_kernel(&averager->trend, i, j);
    return true;
}

static bool averager_open(Run *run, Arena *arena, const GuideData *data, Averager *averager) {
    size_t count = data->count, n_sources = data->n_sources;
    *averager = (Averager){run, data, .mean = mean_of(data->values, count), .factor = dense_new(arena, count)};
    averager->spread = spread_about(data->values, count, averager->mean);
    averager->z = arena_array(arena, count, sizeof(double));
    averager->squares = arena_buffer(arena, count, count * sizeof(double));
    averager->trend_kernel = arena_buffer(arena, count, count * sizeof(double));
    averager->source_means = arena_array(arena, n_sources, sizeof(double));
    averager->source_spreads = arena_array(arena, n_sources, sizeof(double));
    averager->correlations = arena_array(arena, n_sources, sizeof(double));
    averager->counts = arena_array(arena, n_sources, sizeof(bool));
    for (size_t g = 0; g < N_GUIDES; g++)
        averager->guides[g] =
            (Guide){arena_array(arena, count, sizeof(double)), arena_array(arena, n_sources, sizeof(double))};
    for (size_t v = 0; v < N_GUIDES + 2; v++)
        averager->solved[v] = arena_buffer(arena, count, sizeof(double));
    /* In doubles: the smallest gamma leaves the kernel little but its rounding. */
    for (size_t i = 0; run_granted(run, arena) && run_continues(run) && i < count; i++) {
        averager->z[i] = averager->spread > 0 ? (data->values[i] - averager->mean) / averager->spread : 0;
        for (size_t j = 0; j <= i; j++) {
            double square = row_squared_distance(&data->rows[i], &data->rows[j]);
            averager->variance += (averager->squares[i * count + j] = averager->squares[j * count + i] = square) /
                                  (double)(count * count);
        }
    }
    return run_ok(run) && (isfinite(averager->variance + averager->spread) ||
                           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the features or the values are too large; scale them"));
}

/* The first pass settles the sources and gamma, so that the result has one RBF term, beside only the sources that
 * matter. */
bool guides_fit(Run *run, Arena *arena, const GuideData *data, GuideFit *fit) {
    Averager averager;
    *fit = (GuideFit){NULL, arena_array(arena, data->n_sources, sizeof(double)),
                      arena_array(arena, 2 * data->count, sizeof(double))};
    if (!averager_open(run, arena, data, &averager))
        return false;
    fit->correlations = averager.correlations;
    measure_sources(&averager);
    double gammas[COUNT_OF(GAMMAS)];
    for (size_t i = 0; i < COUNT_OF(GAMMAS); i++)
        gammas[i] = GAMMAS[i] / (averager.variance > 1e-300 ? averager.variance : 1);
    list_priors(&averager);
    if (!measure_trend(&averager, arena) || !average_over(&averager, gammas, COUNT_OF(GAMMAS), fit))
        return false;
    drop_weak_sources(&averager, fit);
    list_priors(&averager);
    if (!average_over(&averager, (double[]){fit->gamma}, 1, fit))
        return false;
    double offset;
    if (!trend_weights(arena, &averager.trend, fit->coefficients + data->count, &fit->trend, &offset))
        return run_out_of_memory(run);
    fit->rho += offset;
    return true;
}
