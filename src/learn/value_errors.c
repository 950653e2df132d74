/* Errors are divided by a scale that varies with the row, so that one set of quantiles serves all rows (Papadopoulos,
 * Gammerman and Vovk 2008). Few rows say little of the tails, so there a smooth distribution has most of the say. */
#include "learn/judged_rows.h"

#include "base/distributions.h"
#include "base/ranking.h"

enum { MOST_SLOPES = 4, NEWTON_STEPS = 4 };
/* Of the normal prior on a slope. */
static const double SLOPE_SPREAD = 0.2;
/* In nats, beside the logarithm of the number of features: what one must gain to have a slope. */
static const double LEAST_GAIN = 2;
/* The smooth distribution is worth so many rows beyond a quantile. */
static const double WORTH_OF_SHAPE = 1.5;

/* The errors' sizes are taken to be exponential, with the scale as their mean. */
typedef struct {
    size_t count;
    const double *weights;
    double total;
    double *sizes;  /* over the scale so far */
    double *scores; /* of the feature that is tried */
} Sizes;

/* The negative log likelihood under the best constant factor, with its first two derivatives. */
typedef struct {
    double loss, slope, curvature;
} Loss;

static Loss loss_at(const Sizes *sizes, double slope, double expected) {
    double sums[3] = {1e-300, 0, 0}, linear = 0, precision = 1 / (SLOPE_SPREAD * SLOPE_SPREAD);
    for (size_t r = 0; r < sizes->count; r++) {
        double z = sizes->scores[r], part = sizes->weights[r] * sizes->sizes[r] * (slope != 0 ? exp(-slope * z) : 1);
        sums[0] += part;
        sums[1] += part * z;
        sums[2] += part * z * z;
        linear += sizes->weights[r] * z;
    }
    double mean = sums[1] / sums[0];
    return (Loss){slope * linear + sizes->total * log(sums[0]) + precision * pow(slope - expected, 2) / 2,
                  linear - sizes->total * mean + precision * (slope - expected),
                  sizes->total * (sums[2] / sums[0] - mean * mean) + precision};
}

/* Finds the slope for the scores, and takes it out of the sizes. */
static double take_slope(const Sizes *sizes, double expected) {
    double slope = 0;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        Loss at = loss_at(sizes, slope, expected);
        slope -= fmax(-0.5, fmin(at.slope / at.curvature, 0.5));
    }
    for (size_t r = 0; r < sizes->count; r++)
        sizes->sizes[r] *= exp(-slope * sizes->scores[r]);
    return slope;
}

/* `scores` has a line for each of the profile's features. */
static void find_slopes(Sizes sizes, const Lines *scores, double *slopes) {
    for (size_t round = 0; round < MOST_SLOPES; round++) {
        size_t best = SIZE_MAX;
        double most = LEAST_GAIN + log((double)scores->count);
        for (size_t slot = 0; slot < scores->count; slot++) {
            sizes.scores = scores->at[slot];
            Loss at = loss_at(&sizes, 0, -slopes[slot]);
            double gain = at.slope * at.slope / at.curvature / 2;
            best = gain > most ? slot : best;
            most = fmax(most, gain);
        }
        if (best == SIZE_MAX)
            return;
        sizes.scores = scores->at[best];
        slopes[best] += take_slope(&sizes, -slopes[best]);
    }
}

static bool fit_scale(Run *run, Arena *arena, const Examples *rows, const double *values, const Sizes *sizes,
                      double expected, Model *model, Uncertainty *uncertainty) {
    const Profile *profile = &model->profile;
    size_t width = profile->features.count;
    double *slopes = arena_array(arena, width, sizeof *slopes);
    RowWriter writer = row_writer(&model->arena, MOST_SLOPES);
    Lines scores;
    if (!lines_new(run, arena, width, rows->count, &scores) || !run_granted(run, &model->arena))
        return false;
    for (size_t r = 0; r < rows->count; r++) {
        sizes->sizes[r] /= error_scale(uncertainty, profile, &rows->rows[r], values[r]);
        sizes->scores[r] = clip_score((values[r] - uncertainty->centre) / uncertainty->spread);
        for (size_t slot = 0; slot < width; slot++)
            scores.at[slot][r] = clip_score(
                standard_score(&profile->columns[slot], row_lookup(&rows->rows[r], profile->features.indices[slot])));
    }
    uncertainty->slope = take_slope(sizes, expected);
    find_slopes(*sizes, &scores, slopes);
    for (size_t slot = 0; slot < width; slot++)
        row_put(&writer, profile->features.indices[slot], slopes[slot]);
    uncertainty->slopes = row_finish(&writer);
    return true;
}

/* Means of a few errors each, rising, with the share of the rows that lies under each. Returns their number. */
static size_t average_errors(const Examples *rows, double total, size_t least, Ranked *errors, double *shares) {
    size_t count = 0;
    double below = 0;
    ranking_sort(errors, rows->count);
    for (size_t run = 0, n_runs = larger_size(1, rows->count / least); run < n_runs; run++) {
        double weight = 0, sum = 0;
        for (size_t r = run * rows->count / n_runs; r < (run + 1) * rows->count / n_runs; r++) {
            weight += rows->weights[errors[r].index];
            sum += rows->weights[errors[r].index] * errors[r].key;
        }
        shares[count] = (below + weight / 2 + 0.5) / (total + 1);
        errors[count++].key = sum / weight;
        below += weight;
    }
    return count;
}

/* Past the last means, it goes on in proportion to the normal score. `errors` are negated, and so fall. */
static double observed_quantile(const Ranked *errors, const double *shares, size_t count, double score) {
    double share = normal_tail(-score);
    size_t above = 0;
    while (above < count && shares[above] < share)
        above++;
    if (above > 0 && above < count) {
        double part = (share - shares[above - 1]) / (shares[above] - shares[above - 1]);
        return -(errors[above - 1].key + part * (errors[above].key - errors[above - 1].key));
    }
    size_t end = above > 0 ? count - 1 : 0;
    double middle = -errors[count / 2].key, end_score = -normal_reach(shares[end]);
    return middle + (-errors[end].key - middle) * (fabs(end_score) > 0.3 ? score / end_score : 1);
}

/* The smooth distribution is Student's, or a source's with as much added as Student's adds to the normal one. */
static void fit_quantiles(const JudgedRows *judged, const Uncertainty *earlier, size_t least, Ranked *errors,
                          double *shares, Uncertainty *uncertainty) {
    const Examples *rows = &judged->examples;
    double squares = 0, sizes = 0, total = judged->total;
    for (size_t r = 0; r < rows->count; r++) {
        squares += rows->weights[r] / total * pow(errors[r].key, 2);
        sizes += rows->weights[r] / total * fabs(errors[r].key);
    }
    uncertainty->size = fmax(sizes, 1e-300);
    size_t count = average_errors(rows, total, least, errors, shares), freedom = (size_t)fmax(2, total - 1);
    for (size_t level = 0; level < N_LEVELS; level++) {
        double score = level_score(level), tail = normal_tail(fabs(score));
        double widening = fabs(score) > 0.1 ? student_reach(tail, freedom) / fabs(score) : 1;
        double smooth =
            widening * (earlier ? earlier->quantiles[level] / earlier->size * sizes : score * sqrt(squares));
        double say = count > 2 ? total * tail / (total * tail + WORTH_OF_SHAPE) : 0;
        double quantile = say * observed_quantile(errors, shares, count, score) + (1 - say) * smooth;
        uncertainty->quantiles[level] = level ? fmax(quantile, uncertainty->quantiles[level - 1]) : quantile;
    }
}

bool fit_value_errors(Run *run, Arena *arena, const JudgedRows *judged, double level, double spread,
                      const Uncertainty *earlier, Model *model, Uncertainty *uncertainty) {
    const Examples *rows = &judged->examples;
    size_t count = rows->count;
    const double *fitted = *judged->values.at;
    double *values = arena_buffer(arena, 3 * count, sizeof *values), mean = 0, squares = 0;
    Ranked *errors = arena_buffer(arena, count, sizeof *errors);
    if (!run_granted(run, arena))
        return false;
    Sizes sizes = {count, rows->weights, judged->total, values + count, values + 2 * count};
    for (size_t r = 0; r < count; r++) {
        values[r] = level + spread * fitted[r];
        errors[r] = (Ranked){(fitted[r] - rows->targets[r]) / (1 - judged->optimism), r};
        sizes.sizes[r] = fabs(errors[r].key);
        mean += rows->weights[r] / judged->total * fitted[r];
        squares += rows->weights[r] / judged->total * fitted[r] * fitted[r];
    }
    uncertainty->centre = level + spread * mean;
    uncertainty->spread = spread * sqrt(fmax(squares - mean * mean, 0.01));
    uncertainty->leverage = 1 / (*model->provenance.class_rows + (double)model->profile.features.count);
    if (!fit_scale(run, arena, rows, values, &sizes, earlier ? earlier->slope : 0, model, uncertainty))
        return false;
    for (size_t r = 0; r < count; r++)
        errors[r].key /= error_scale(uncertainty, &model->profile, &rows->rows[r], values[r]);
    fit_quantiles(judged, earlier, larger_size(1, model->provenance.blend), errors, sizes.scores, uncertainty);
    uncertainty->size = fmax(uncertainty->size * spread, 1e-300);
    for (size_t i = 0; i < N_LEVELS; i++)
        uncertainty->quantiles[i] *= spread;
    return true;
}
