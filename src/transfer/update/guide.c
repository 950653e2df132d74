#include "transfer/update/guide.h"

#include "fit/logistic.h"

/* A source's slope is tried at these many steps on either side of the usual one, under a normal prior on its log. */
enum { SLOPE_STEPS = 3, N_SLOPES = 2 * SLOPE_STEPS + 1 };
static const double SLOPE_STEP = 1.7;
/* Other values than log odds usually have this spread once they are, and are less certain of it. */
static const double USUAL_SPREAD = 1.5, LOG_SPREAD_OF_MARGINS = 0.8, LOG_SPREAD_OF_LOG_ODDS = 0.5;
static const double OFFSET_VARIANCE = 4;
/* Log odds may be far too sure of themselves, and still have the classes right. */
static const double CAUTIOUS_SLOPE = 0.3;
/* Those that are best multiplied by less than this count as margins. */
static const double OVERCONFIDENT_SLOPE = 0.55;
/* Values that vary less are rounding errors. */
static const double LEAST_SPREAD = 1e-9;

/* A source stays until the labels are this much likelier without it, in log evidence. */
static const double CONTRADICTION = 1.5;
/* The same for one that is trusted, is from the same place, has shown skill on its own rows, or gives scores. */
static const double CONTRADICTION_OF_PROVEN = 5;
/* The log evidence that bare margins need, and the rows that cannot be expected to give any. */
static const double PROOF_OF_MARGINS = 6, ROWS_WITHOUT_POWER = 3.5;
/* Sources are weighed by this power of their factors, which is below 1 since a mean of several often beats the best. */
static const double SHARPNESS = 0.3;
static const double LEAST_WEIGHT = 0.1;
/* A source does not guide a class that it takes for another, if that costs one of its pairs this much log evidence. */
static const double CONFUSION = 4;

/* Rows that show no drift from a source, at this significance, may be from the same place. */
static const double DRIFT_SIGNIFICANCE = 0.002;
/* That test has no power on a handful of rows. Then no column's mean may have moved by both so many spreads, and so
 * many standard errors. */
static const double PLAIN_SHIFT = 1, PLAIN_ERRORS = 3.5;
enum { MOST_TESTED_ROWS = 500 };

/* Of log odds = a + slope (g - mean g), with a free. */
static double evidence_of_slope(const Plan *own, const Pair *pair, const double *values, double slope) {
    double mean = 0, offset = 0, curvature = 1, sum = 0;
    for (size_t i = 0; i < pair->count; i++)
        mean += values[pair_entry(own, pair, i)] / (double)pair->count;
    double step = 0;
    for (int round = 0; round < 30 && (round == 0 || fabs(step) > 1e-3); round++) {
        double gradient = -(offset += step) / OFFSET_VARIANCE;
        curvature = 1 / OFFSET_VARIANCE;
        sum = -offset * offset / (2 * OFFSET_VARIANCE);
        for (size_t i = 0; i < pair->count; i++) {
            double value = offset + slope * (values[pair_entry(own, pair, i)] - mean), p = logistic_function(value);
            double weight = own->weights[pair_row(own, pair, i)];
            gradient += weight * ((i < pair->n_first) - p);
            curvature += weight * p * (1 - p);
            sum += weight * log_likelihood(i < pair->n_first ? value : -value);
        }
        step = fmax(-2, fmin(2, gradient / curvature));
    }
    return sum - log(curvature) / 2;
}

static double squares_about_mean(const Plan *own, const Pair *pair, const double *values) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < pair->count; i++)
        mean += values[pair_entry(own, pair, i)] / (double)pair->count;
    for (size_t i = 0; i < pair->count; i++)
        squares += pow(values[pair_entry(own, pair, i)] - mean, 2);
    return squares;
}

/* NaN if its values are constant. */
static double usual_slope(const Plan *own, const Source *source, const double *values, const Support *support) {
    size_t n_classes = own->n_own_classes;
    double squares = 0, count = 0;
    for (size_t a = 0; a < n_classes; a++) {
        for (size_t b = a + 1; support->fits[a] && b < n_classes; b++) {
            Pair pair = plan_pair(own, a, b);
            squares += support->fits[b] ? squares_about_mean(own, &pair, values) : 0;
            count += support->fits[b] ? (double)pair.count - 1 : 0;
        }
    }
    if (count > 0 && !(squares > LEAST_SPREAD * LEAST_SPREAD * count))
        return NAN;
    return source->has_log_odds ? 1 : count > 0 ? USUAL_SPREAD / sqrt(squares / count) : LOG_ODDS_OF_MARGIN;
}

static bool is_confused(const Plan *own, const double *values, double slope, const Match *match, size_t c) {
    for (size_t other = 0; other < own->n_own_classes; other++) {
        Pair pair = plan_pair(own, smaller_size(c, other), larger_size(c, other));
        if (other != c && match_joined(match, other) > 0 &&
            evidence_of_slope(own, &pair, values, slope) < evidence_of_slope(own, &pair, values, 0) - CONFUSION)
            return true;
    }
    return false;
}

static void weigh_slopes(const Plan *own, const Source *source, const double *values, double usual, Support *support) {
    size_t n_classes = own->n_own_classes, n_fitting = 0;
    double logs[N_SLOPES] = {0}, top = -INFINITY;
    for (size_t c = 0; c < n_classes; c++)
        n_fitting += support->fits[c];
    for (size_t a = 0; a < n_classes; a++) {
        for (size_t b = a + 1; support->fits[a] && b < n_classes; b++) {
            Pair pair = plan_pair(own, a, b);
            double flat = support->fits[b] ? evidence_of_slope(own, &pair, values, 0) : 0;
            for (int k = 0; support->fits[b] && k < N_SLOPES; k++)
                logs[k] += 2 / (double)n_fitting *
                           (evidence_of_slope(own, &pair, values, usual * pow(SLOPE_STEP, k - SLOPE_STEPS)) - flat);
        }
    }
    for (int k = 0; k < N_SLOPES; k++)
        top = fmax(top, logs[k]);
    double spread = source->has_log_odds ? LOG_SPREAD_OF_LOG_ODDS : LOG_SPREAD_OF_MARGINS, priors = 0, total = 0,
           steps = 0;
    for (int k = 0; k < N_SLOPES; k++) {
        double prior = exp(-pow((k - SLOPE_STEPS) * log(SLOPE_STEP) / spread, 2) / 2);
        priors += prior;
        total += prior * exp(logs[k] - top);
        steps += prior * exp(logs[k] - top) * (k - SLOPE_STEPS);
    }
    support->log_factor = top + log(total / priors);
    support->slope = usual * pow(SLOPE_STEP, steps / total);
}

typedef struct {
    Run *run;
    const Request *request;
    const Plan *own;
    const Match *matches;
    const Evidence *evidence;
    Support *support;
} Work;

static bool shows_no_drift(Run *run, Arena *arena, const Request *request, const Source *source) {
    Dataset sample;
    Drift drift;
    if (!source->can_test_drift ||
        !dataset_sample(run, arena, request->data, MOST_TESTED_ROWS, request->settings->seed, &sample) ||
        !source_drift(run, arena, source, &sample, DRIFT_SIGNIFICANCE, &drift) || drift.has_drifted)
        return false;
    if (drift.from_vectors || sample.count >= ROWS_TO_SHOW_DRIFT)
        return true;
    double most = fmax(PLAIN_SHIFT, PLAIN_ERRORS / sqrt((double)sample.count));
    for (const ColumnDrift *column = drift.columns; column < drift.columns + drift.n_columns; column++)
        if (column->spread_before > 0 && fabs(column->mean - column->mean_before) > most * column->spread_before)
            return false;
    return true;
}

/* Bare margins say nothing of their own worth. They must show it, as far as the rows outside the largest class could.
 */
static double least_factor(const Plan *own, const Source *source, const Evidence *evidence, const Support *support,
                           Outcome by_ranks) {
    if (evidence->is_trusted || support->is_same_place || source->skill > 0)
        return -CONTRADICTION_OF_PROVEN;
    size_t largest = 0;
    for (size_t c = 0; c < own->n_own_classes; c++)
        largest = larger_size(largest, class_size(&own->classes, c));
    double least = by_ranks == SOURCE_CONTRADICTED ? CONTRADICTION : -CONTRADICTION;
    if (source->has_log_odds || source->is_scores)
        return by_ranks == SOURCE_CONTRADICTED ? least : -CONTRADICTION_OF_PROVEN;
    return fmax(least, fmin(PROOF_OF_MARGINS, (double)(own->count - largest) - ROWS_WITHOUT_POWER));
}

static Outcome weigh_source(const Work *work, Arena *arena, size_t s, Outcome by_ranks) {
    const Plan *own = work->own;
    const Source *source = &work->request->sources[s];
    const Evidence *evidence = &work->evidence[s];
    Support *support = &work->support[s];
    for (size_t c = 0; c < own->n_own_classes; c++)
        support->fits[c] = match_joined(&work->matches[s], c) > 0;
    Model model;
    double *values = arena_buffer(arena, own->count, row_width(own->classes.count) * sizeof *values);
    if (!source_project_log_odds(arena, source, work->matches[s].target_of, own->classes.count, &model) ||
        !model_values_by_class(work->run, &model, &own->classes, own->rows, values))
        return by_ranks;
    double usual = usual_slope(own, source, values, support);
    if (isnan(usual))
        return SOURCE_NO_DIRECTION;
    size_t n_fitting = 0;
    for (size_t c = 0; c < own->n_own_classes; c++) {
        support->fits[c] = support->fits[c] && (evidence->fits[c] ||
                                                !is_confused(own, values, source->has_log_odds ? CAUTIOUS_SLOPE : usual,
                                                             &work->matches[s], c));
        n_fitting += support->fits[c];
    }
    weigh_slopes(own, source, values, usual, support);
    support->is_same_place =
        (source->has_log_odds || evidence->is_trusted) && shows_no_drift(work->run, arena, work->request, source);
    if (source_lacks_skill(source) && !evidence->is_trusted && !support->is_same_place &&
        support->log_factor < CONTRADICTION) {
        support->log_factor = NAN;
        return SOURCE_NO_SKILL;
    }
    if (support->log_factor > least_factor(own, source, evidence, support, by_ranks) &&
        n_fitting >= smaller_size(2, own->n_own_classes))
        return outcome_is_use(by_ranks) ? by_ranks : SOURCE_UNDECIDED;
    support->log_factor = NAN;
    return outcome_is_use(by_ranks) ? by_ranks : SOURCE_CONTRADICTED;
}

static void weigh_if_usable(void *context, size_t s) {
    const Work *work = context;
    Outcome *outcome = &work->own->provenance.sources[s].outcome;
    bool is_one_class =
        *outcome == SOURCE_FEW_CLASSES && work->own->n_own_classes == 1 && match_joined(&work->matches[s], 0) > 0;
    bool was_measured = outcome_is_use(*outcome) || *outcome == SOURCE_UNDECIDED || *outcome == SOURCE_CONTRADICTED;
    Arena arena = {0};
    if (work->request->sources[s].flaw == SOURCE_USED && (was_measured || is_one_class) && run_continues(work->run))
        *outcome = weigh_source(work, &arena, s, *outcome);
    run_granted(work->run, &arena);
    arena_free(&arena);
}

static bool repeats_earlier(const Work *work, size_t s) {
    const Source *sources = work->request->sources;
    for (size_t other = 0; other < s; other++)
        if (sources[other].fingerprint == sources[s].fingerprint &&
            work->support[other].log_factor == work->support[s].log_factor)
            return true;
    return false;
}

Support *support_weigh(Run *run, Arena *arena, const Request *request, const Plan *own, const Evidence *evidence) {
    Work work = {run,      request,
                 own,      match_sources(run, arena, request, &own->classes),
                 evidence, arena_buffer(arena, request->n_sources, sizeof(Support))};
    bool *fits = arena_array(arena, request->n_sources, own->n_own_classes * sizeof *fits);
    if (!run_granted(run, arena))
        return NULL;
    for (size_t s = 0; s < request->n_sources; s++)
        work.support[s] = (Support){NAN, 1, false, fits + s * own->n_own_classes};
    if (!run_tasks(run, request->n_sources, weigh_if_usable, &work))
        return NULL;
    double best = -INFINITY;
    for (size_t s = 0; s < request->n_sources; s++)
        best = fmax(best, work.support[s].log_factor);
    for (size_t s = 0; s < request->n_sources; s++) {
        Outcome *outcome = &own->provenance.sources[s].outcome;
        bool is_far_behind =
            SHARPNESS * (work.support[s].log_factor - best) < log(LEAST_WEIGHT) && !evidence[s].is_trusted;
        if (is_far_behind || repeats_earlier(&work, s)) {
            work.support[s].log_factor = NAN;
            *outcome = outcome_is_use(*outcome) ? *outcome : SOURCE_SURPLUS;
        }
    }
    return work.support;
}

static bool guides_class(const Plan *own, const Support *support, const Match *match, size_t c) {
    return c < own->n_own_classes ? support->fits[c] : match_joined(match, c) > 0;
}

/* A pair's parts add up to 1 over the sources that know both of its classes, before their slopes. */
static void weigh_parts(const Request *request, const Plan *own, const Support *support, const Match *matches,
                        const Ranked *order, Guide *guide) {
    size_t n_sources = request->n_sources;
    for (size_t a = 0, number = 0; a < own->classes.count; a++) {
        for (size_t b = a + 1; b < own->classes.count; b++, number++) {
            double *parts = guide->parts + number * n_sources, total = 0;
            for (const Ranked *next = order; next < order + n_sources; next++) {
                size_t s = next->index;
                if (guide->shares[s] > 0 && guides_class(own, &support[s], &matches[s], a) &&
                    guides_class(own, &support[s], &matches[s], b))
                    total += parts[s] = guide->shares[s];
            }
            guide->covers[number] = total > 0;
            for (size_t s = 0; total > 0 && s < n_sources; s++)
                parts[s] *= (guide->is_log_odds ? 1 : support[s].slope) / total;
        }
    }
}

static void weigh_shares(const Request *request, const Support *support, const Ranked *order, Guide *guide) {
    double best = -INFINITY, total = 0;
    for (const Ranked *next = order; next < order + request->n_sources; next++) {
        const Source *source = &request->sources[next->index];
        if (isnan(support[next->index].log_factor))
            continue;
        guide->lead = support[next->index].log_factor > best ? source : guide->lead;
        guide->is_same_place = guide->lead == source ? support[next->index].is_same_place : guide->is_same_place;
        best = fmax(best, support[next->index].log_factor);
        guide->is_log_odds &= source->has_log_odds &&
                              (support[next->index].slope > OVERCONFIDENT_SLOPE || support[next->index].is_same_place);
        guide->is_trusted |= source->trusted;
    }
    for (const Ranked *next = order; next < order + request->n_sources; next++)
        if (!isnan(support[next->index].log_factor))
            total += guide->shares[next->index] =
                fmax(LEAST_WEIGHT, exp(SHARPNESS * (support[next->index].log_factor - best)));
    for (size_t s = 0; total > 0 && s < request->n_sources; s++)
        guide->shares[s] /= total;
}

static double error_of(const Plan *own, const double *values) {
    size_t n_classes = own->classes.count, errors = 0;
    for (size_t row = 0; row < own->count; row++) {
        size_t c = class_of_row(own->classes.starts, row);
        bool errs = false;
        for (size_t other = 0; other < own->n_own_classes; other++)
            errs |= other != c && (c < other ? 1 : -1) * values[coefficient_index(n_classes, row, c, other)] < 0;
        errors += errs;
    }
    return (double)errors / (double)own->count;
}

bool guide_form(Run *run, Arena *arena, const Request *request, const Plan *own, const Support *support, Guide *guide) {
    size_t n_sources = request->n_sources, n_classes = own->classes.count, entries = own->count * row_width(n_classes);
    *guide = (Guide){arena_array(arena, n_sources, sizeof(Model)),
                     arena_array(arena, pair_count(n_classes), n_sources * sizeof(double)),
                     arena_array(arena, n_sources, sizeof(double)),
                     arena_array(arena, pair_count(n_classes), sizeof(bool)),
                     arena_array(arena, entries, sizeof(double)),
                     .is_log_odds = true};
    const Ranked *order = sources_by_content(arena, request->sources, n_sources);
    double *values = arena_buffer(arena, n_sources ? entries : 0, sizeof *values);
    const Match *matches = match_sources(run, arena, request, &own->classes);
    if (!matches)
        return false;
    weigh_shares(request, support, order, guide);
    weigh_parts(request, own, support, matches, order, guide);
    for (const Ranked *next = order; next < order + n_sources; next++) {
        size_t s = next->index;
        if (guide->shares[s] == 0)
            continue;
        if (!source_project_log_odds(arena, &request->sources[s], matches[s].target_of, n_classes, &guide->models[s]))
            return run_out_of_memory(run);
        if (!model_values_by_class(run, &guide->models[s], &own->classes, own->rows, values))
            return false;
        for (size_t a = 0, number = 0; a < n_classes; a++) {
            for (size_t b = a + 1; b < n_classes; b++, number++) {
                Pair pair = plan_pair(own, a, b);
                for (size_t i = 0; i < pair.count; i++)
                    guide->values[pair_entry(own, &pair, i)] +=
                        guide->parts[number * n_sources + s] * values[pair_entry(own, &pair, i)];
            }
        }
    }
    guide->error = error_of(own, guide->values);
    return true;
}
