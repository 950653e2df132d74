#include "transfer/guide/support.h"

/* In nats. A source stays until the labels are this much likelier without it. The second is for one that is trusted, is
 * from the same place, has shown skill on its own rows, or gives probabilities or scores. */
static const double CONTRADICTION = 1.5, CONTRADICTION_OF_PROVEN = 5;
/* What bare margins need, and the rows that cannot be expected to give any. */
static const double PROOF_OF_MARGINS = 6, ROWS_WITHOUT_POWER = 3.5;
/* What those need whose ranks have passed, which one in fifteen does by chance. With few classes it is less. */
static const double PROOF_AFTER_RANKS = 4;
/* A source does not guide a class that its ranks speak against, if its rows lose this much by it. */
static const double CONFUSION = 1.5;
/* A regression is contradicted too if its correlation with the values is so many standard errors below 0. */
static const double ERRORS_OF_OPPOSITION = 1.5;
/* Sources are weighed by this power of their factors, which is below 1 since a mean of several often beats the best. */
static const double SHARPNESS = 0.3;
/* Beside the best. */
static const double LEAST_WEIGHT = 0.1;

static const double DRIFT_SIGNIFICANCE = 0.002;
/* That test has no power on fewer rows. Then no column's mean may have moved by both so many spreads, and so many
 * standard errors. */
enum { ROWS_TO_SHOW_DRIFT = 25, MOST_TESTED_ROWS = 500 };
static const double PLAIN_SHIFT = 1, PLAIN_ERRORS = 3.5;

bool shows_no_drift(Run *run, const Request *request, const Source *source) {
    Arena arena = {0};
    Dataset sample;
    Drift drift;
    bool is_same = source->can_test_drift &&
                   dataset_sample(run, &arena, request->data, MOST_TESTED_ROWS, request->settings->seed, &sample) &&
                   source_drift(run, &arena, source, &sample, DRIFT_SIGNIFICANCE, &drift) && !drift.has_drifted;
    for (size_t c = 0; is_same && !drift.from_vectors && sample.count < ROWS_TO_SHOW_DRIFT && c < drift.n_columns;
         c++) {
        const ColumnDrift *column = &drift.columns[c];
        double most = fmax(PLAIN_SHIFT, PLAIN_ERRORS / sqrt((double)sample.count));
        is_same =
            column->spread_before == 0 || fabs(column->mean - column->mean_before) <= most * column->spread_before;
    }
    arena_free(&arena);
    return is_same;
}

typedef struct {
    Run *run;
    const Request *request;
    const Plan *plan;
    const Training *training;
    const Match *matches;
    const Evidence *evidence; /* NULL for a regression */
    Support *support;
    Arena *arenas; /* per source */
} Work;

/* Bare margins say nothing of their own worth. They must show it, as far as the rows outside the largest class could.
 */
static double least_factor(const Work *work, size_t s, Outcome by_ranks) {
    const Source *source = &work->request->sources[s];
    const Plan *plan = work->plan;
    if (work->support[s].is_trusted || work->support[s].is_same_place || source->skill > 0)
        return -CONTRADICTION_OF_PROVEN;
    size_t largest = 0;
    for (size_t c = 0; c < plan->classes.count; c++)
        largest = larger_size(largest, class_size(&plan->classes, c));
    double least = by_ranks == SOURCE_CONTRADICTED ? CONTRADICTION : -CONTRADICTION;
    if (source->has_log_odds || source->is_scores || plan->targets)
        return by_ranks == SOURCE_CONTRADICTED || plan->targets ? least : -CONTRADICTION_OF_PROVEN;
    if (outcome_is_use(by_ranks))
        return fmin(PROOF_AFTER_RANKS, ((double)plan->classes.count - 2) / 2);
    return fmax(least, fmin(PROOF_OF_MARGINS, (double)(plan->count - largest) - ROWS_WITHOUT_POWER));
}

static bool calibrate_source(const Work *work, Arena *arena, size_t s) {
    const Training *training = work->training;
    const Source *source = &work->request->sources[s];
    Support *support = &work->support[s];
    double *factors = arena_buffer(arena, training->n_outputs, sizeof *factors);
    Lines values;
    if (!lines_new(work->run, arena, training->n_outputs, training->sample.count, &values))
        return false;
    for (size_t c = 0; c < training->n_outputs; c++)
        factors[c] = support->fits[c] / training->units.spread;
    for (size_t r = 0; r < values.width; r++)
        values.at[0][r] = -training->units.level / training->units.spread;
    if (training->n_outputs == 1 && !work->plan->targets) /* one class tells nothing apart */
        return calibrate_values(work->run, &work->arenas[s], training, &values, &(double){0}, VALUES_TRUE,
                                &support->calibration);
    ClassMap map = {source, work->matches[s].target_of, training->n_outputs, factors};
    return class_map_add_values(work->run, &map, training->sample.rows, &values) &&
           calibrate_values(work->run, &work->arenas[s], training, &values, factors,
                            source->has_log_odds || work->plan->targets ? VALUES_TRUE : VALUES_SCORES,
                            &support->calibration);
}

/* Returns whether any class was left out. */
static bool leave_out_confused(const Work *work, size_t s) {
    const Support *support = &work->support[s];
    double least = work->request->sources[s].has_log_odds ? -CONFUSION : 0;
    bool any = false;
    for (size_t c = 0; work->evidence && work->matches[s].shared > 1 && c < work->training->n_outputs; c++) {
        bool is_confused = support->fits[c] && match_knows(&work->matches[s], c) && !work->evidence[s].fits[c] &&
                           (support->calibration.class_gains[c] < least || support->calibration.log_factor < 0);
        support->fits[c] &= !is_confused;
        any |= is_confused;
    }
    return any;
}

/* One with more further classes than the data has new ones is being extended, and not spelt another way. */
static bool is_extended(const Work *work, const Source *source, size_t n_known) {
    return !work->plan->targets && keeps_classes(work->request->settings, true) &&
           source->n_classes - smaller_size(source->n_classes, n_known) > work->training->n_outputs - n_known;
}

static bool is_opposed(const Work *work, const Calibration *calibration) {
    double errors = atanh(calibration->correlation) * sqrt(fmax(0, (double)work->training->n_sampled - 3));
    return work->plan->targets && errors < -ERRORS_OF_OPPOSITION;
}

/* Of all the ways to keep so many classes, some would fit any source. They overlap, so half of their log counts. */
static double cost_of_choice(size_t n_known, size_t n_kept) {
    double cost = 0;
    for (size_t i = 0; i < n_kept; i++)
        cost += log((double)(n_known - i) / (double)(i + 1));
    return cost / 2;
}

static Outcome weigh_source(const Work *work, Arena *arena, size_t s, SourceRecord *record) {
    const Source *source = &work->request->sources[s];
    Support *support = &work->support[s];
    size_t n_known = 0, n_fitting = 0, n_outputs = work->training->n_outputs;
    for (size_t c = 0; c < n_outputs; c++)
        n_known += support->fits[c] = work->plan->targets || match_joined(&work->matches[s], c) > 0;
    support->is_trusted = work->evidence ? work->evidence[s].is_trusted : source->trusted;
    if (n_known < smaller_size(2, n_outputs) && !support->is_trusted && !is_extended(work, source, n_known))
        return SOURCE_FEW_CLASSES;
    if (!calibrate_source(work, arena, s) || (leave_out_confused(work, s) && !calibrate_source(work, arena, s)))
        return record->outcome;
    double factor = support->calibration.log_factor;
    record->evidence = work->plan->targets ? support->calibration.correlation : record->evidence;
    if (isnan(factor))
        return SOURCE_NO_DIRECTION;
    for (size_t c = 0; c < n_outputs; c++)
        n_fitting += support->fits[c];
    support->is_same_place = (source->has_log_odds || source->has_basis || support->is_trusted) &&
                             shows_no_drift(work->run, work->request, source);
    if (source_lacks_skill(source) && !support->is_trusted && !support->is_same_place && factor < CONTRADICTION)
        return SOURCE_NO_SKILL;
    if (is_opposed(work, &support->calibration))
        return SOURCE_CONTRADICTED;
    if (factor - cost_of_choice(n_known, n_fitting) <= least_factor(work, s, record->outcome) ||
        n_fitting < smaller_size(2, n_known))
        return factor > 0 && record->outcome != SOURCE_CONTRADICTED ? SOURCE_UNDECIDED : SOURCE_CONTRADICTED;
    support->share = 1;
    support->gives_rows = work->evidence && outcome_is_use(record->outcome);
    support->rank_weight = support->gives_rows ? record->weight : 0;
    if (n_known < smaller_size(2, n_outputs))
        return SOURCE_KEPT;
    return record->outcome == SOURCE_TRUSTED ? SOURCE_TRUSTED : SOURCE_USED;
}

static void weigh_if_usable(void *context, size_t s) {
    const Work *work = context;
    SourceRecord *record = &work->plan->provenance.sources[s];
    Arena arena = {0};
    record->outcome = work->evidence ? record->outcome : work->request->sources[s].flaw;
    if (work->request->sources[s].flaw == SOURCE_USED && record->outcome != SOURCE_OTHER_SCALE &&
        run_continues(work->run))
        record->outcome = weigh_source(work, &arena, s, record);
    arena_free(&arena);
}

static bool repeats_earlier(const Work *work, size_t s) {
    const Source *sources = work->request->sources;
    for (size_t other = 0; other < s; other++)
        if (sources[other].fingerprint == sources[s].fingerprint && work->support[other].share > 0 &&
            work->support[other].calibration.log_factor == work->support[s].calibration.log_factor)
            return true;
    return false;
}

/* A source that says little would only dilute the others, however harmless it is alone. */
static double log_weight(const Support *support) {
    return SHARPNESS * support->calibration.log_factor + log(fmin(1, support->calibration.strength));
}

static void share_out(const Work *work, const Ranked *order) {
    size_t count = work->request->n_sources;
    double best = -INFINITY, total = 0;
    for (const Support *support = work->support; support < work->support + count; support++)
        best = support->share > 0 ? fmax(best, log_weight(support)) : best;
    for (size_t s = 0; s < count; s++) {
        Support *support = &work->support[s];
        if (support->share == 0)
            continue;
        double weight = exp(log_weight(support) - best);
        bool is_surplus =
            (weight < LEAST_WEIGHT && !support->is_trusted && !support->gives_rows) || repeats_earlier(work, s);
        support->share = is_surplus ? 0 : fmax(weight, support->is_trusted ? LEAST_WEIGHT : 1e-3);
        if (is_surplus)
            work->plan->provenance.sources[s].outcome = SOURCE_SURPLUS;
    }
    for (const Ranked *next = order; next < order + count; next++)
        total += work->support[next->index].share;
    for (size_t s = 0; s < count; s++) {
        work->support[s].share /= total > 0 ? total : 1;
        if (!isnan(work->plan->provenance.sources[s].evidence) || work->support[s].share > 0)
            work->plan->provenance.sources[s].weight = work->support[s].share;
    }
}

Support *support_weigh(Run *run, Arena *arena, const Request *request, const Plan *plan, const Training *training) {
    size_t count = request->n_sources;
    Work work = {run,
                 request,
                 plan,
                 training,
                 match_sources(run, arena, request, &plan->classes),
                 .support = arena_array(arena, count, sizeof(Support)),
                 .arenas = arena_array(arena, count, sizeof(Arena))};
    bool *fits = arena_array(arena, count, training->n_outputs * sizeof *fits);
    const Ranked *order = sources_by_content(arena, request->sources, count);
    if (!run_granted(run, arena) ||
        (!plan->targets && !(work.evidence = evidence_weigh(run, arena, request, plan, work.matches))))
        return NULL;
    for (size_t s = 0; s < count; s++)
        work.support[s].fits = fits + s * training->n_outputs;
    bool ok = run_tasks(run, count, weigh_if_usable, &work);
    for (size_t s = 0; s < count; s++)
        arena_adopt(arena, &work.arenas[s]);
    if (ok)
        share_out(&work, order);
    return ok ? work.support : NULL;
}
