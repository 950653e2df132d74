/* A source scores a row for class j by the sum of its clipped decision values against the other shared classes.
 * A(c, j) is the AUC with which that score tells the data's class c from the rest. An AUC needs no threshold, so it
 * forgives the shift between domains, and its error under chance is known: sqrt((p + n + 1) / (12 p n)). */
#include "transfer/measure/evidence.h"

#include "base/random.h"
#include "base/ranking.h"
#include "data/moments.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 2000 };
static const double CLIP = 2;
/* A source must be this many errors above chance. One that passes by luck has a small weight. */
static const double LEAST_ERRORS = 1.5;
/* A trusted source keeps a class on weaker evidence, so that one odd row cannot cost it. */
static const double MOST_CLASS_ERRORS = 1.25, MOST_TRUSTED_CLASS_ERRORS = 2.75;
/* A source is contradicted if its AUC is two errors under this. */
static const double USEFUL_AUC = 0.6;
static const double TRUSTED_WEIGHT = 0.8;
static const double MOST_SCALE_RATIO = 4;

typedef struct {
    Run *run;
    const Match *matches;
    Evidence *evidence;
    size_t n_classes, count;
    Row *rows; /* a sample of the data's own, by class */
    size_t *class_of, *sizes;
} Sample;

static void draw_sample(Sample *sample, Arena *arena, const Plan *plan, uint64_t seed) {
    size_t *order = arena_buffer(arena, plan->count, sizeof *order);
    sample->rows = arena_buffer(arena, plan->count, sizeof *sample->rows);
    sample->class_of = arena_buffer(arena, plan->count, sizeof *sample->class_of);
    sample->sizes = arena_buffer(arena, sample->n_classes, sizeof *sample->sizes);
    for (size_t c = 0; c < sample->n_classes && !arena->failed; c++) {
        size_t size = plan_own_size(plan, c);
        for (size_t i = 0; i < size; i++)
            order[i] = plan->classes.starts[c] + i;
        Random random = random_stream(seed, STREAM_SAMPLE, c);
        random_shuffle(&random, order, size);
        sample->sizes[c] = smaller_size(size, divide_up(MOST_ROWS, sample->n_classes));
        for (size_t i = 0; i < sample->sizes[c]; i++) {
            sample->rows[sample->count] = plan->rows[order[i]];
            sample->class_of[sample->count++] = c;
        }
    }
}

/* ---- Scale ---- */

typedef struct {
    double spread, size; /* root mean squares, about the mean and about 0 */
} Magnitude;

static Magnitude magnitude_of(Run *run, Arena *arena, const Scaling *scaling, const Row *rows, size_t count) {
    Features features;
    const Row *scaled = scaling_apply(run, arena, scaling, true, rows, count);
    const Moment *moments = scaled ? moments_of_rows(arena, &features, scaled, count) : NULL;
    double variance = 0, offset = 0;
    for (size_t slot = 0; moments && slot < features.count; slot++) {
        variance += moments[slot].squares / (double)count;
        offset += moments[slot].mean * moments[slot].mean;
    }
    return (Magnitude){sqrt(variance), sqrt(variance + offset)};
}

/* Gaps that got a source's means can hide its units from the spread and the size, but not from the median row. */
static const double MOST_MEDIAN_RATIO = 100;

static double median_length(Run *run, Arena *arena, const Scaling *scaling, const Row *rows, size_t count) {
    const Row *scaled = scaling_apply(run, arena, scaling, true, rows, count);
    Ranked *order = arena_buffer(arena, count, sizeof *order);
    if (!scaled || !order || count == 0)
        return NAN;
    for (size_t r = 0; r < count; r++)
        order[r] = (Ranked){row_dot(&scaled[r], &scaled[r]), r};
    ranking_sort(order, count);
    return sqrt(order[count / 2].key);
}

/* Other units change the spread and the size alike. Few rows, or support vectors, may have a small spread by chance. */
static double scale_ratio(const Sample *sample, Arena *arena, const Match *match) {
    const Scaling *scaling = match->source->suggested.scaling;
    Magnitude ours = magnitude_of(sample->run, arena, scaling, sample->rows, sample->count);
    Magnitude theirs = magnitude_of(sample->run, arena, scaling, match->rows, match->starts[sample->n_classes]);
    double spread = theirs.spread / ours.spread, size = theirs.size / ours.size;
    bool differs = (spread > MOST_SCALE_RATIO && size > MOST_SCALE_RATIO) ||
                   (spread < 1 / MOST_SCALE_RATIO && size < 1 / MOST_SCALE_RATIO);
    double usual = median_length(sample->run, arena, scaling, match->rows, match->starts[sample->n_classes]) /
                   median_length(sample->run, arena, scaling, sample->rows, sample->count);
    bool usually_differs = isfinite(usual) && usual > 0 && fabs(log(usual)) > log(MOST_MEDIAN_RATIO);
    return differs ? size : usually_differs ? usual : 1;
}

/* ---- Ranks ---- */

typedef struct {
    const Sample *sample;
    const Match *match;
    size_t count; /* the rows of shared classes */
    Row *rows;
    size_t *class_of;
    Ranked *scored; /* per class, then row: minus the score, and the row's class */
} SourceScores;

static void score_row(void *context, const RowDecisions *decisions) {
    size_t row = decisions->number;
    const SourceScores *scores = context;
    size_t n_classes = scores->sample->n_classes;
    for (size_t c = 0; c < n_classes; c++) {
        double score = 0;
        for (size_t other = 0; other < n_classes; other++) {
            double margin = other == c ? 0 : match_margin(scores->match, decisions->values, c, other);
            score += margin < -CLIP ? -CLIP : margin > CLIP ? CLIP : margin;
        }
        scores->scored[c * scores->count + row] = (Ranked){-score, scores->class_of[row]};
    }
}

/* Each class's sum of ranks under the score of class j. Ties share their ranks. */
static void sum_ranks(const SourceScores *scores, size_t j, double *sums) {
    Ranked *scored = scores->scored + j * scores->count;
    ranking_sort(scored, scores->count);
    memset(sums, 0, scores->sample->n_classes * sizeof *sums);
    for (size_t first = 0, end = 0; first < scores->count; first = end) {
        while (end < scores->count && scored[end].key == scored[first].key)
            end++;
        for (size_t i = first; i < end; i++)
            sums[scored[i].index] += (double)(first + end + 1) / 2;
    }
}

/* For class c: A(c, c), the greatest A(c, j), and the greatest A(j, c). */
typedef struct {
    double own, best_for_rows, best_for_score;
} ClassAucs;

static void measure_aucs(const SourceScores *scores, double *rank_sums, ClassAucs *aucs) {
    const Sample *sample = scores->sample;
    for (size_t j = 0; j < sample->n_classes; j++) {
        if (!match_knows(scores->match, j))
            continue;
        sum_ranks(scores, j, rank_sums);
        for (size_t c = 0; c < sample->n_classes; c++) {
            double inside = (double)sample->sizes[c], outside = (double)scores->count - inside;
            double auc = match_knows(scores->match, c) ? (rank_sums[c] / inside - (inside + 1) / 2) / outside : 0;
            aucs[c].own = c == j ? auc : aucs[c].own;
            aucs[c].best_for_rows = fmax(aucs[c].best_for_rows, auc);
            aucs[j].best_for_score = fmax(aucs[j].best_for_score, auc);
        }
    }
}

/* A class fits unless, by clearly more than chance, another score finds its rows better or its score finds other rows.
 */
static void summarise_aucs(const SourceScores *scores, const ClassAucs *aucs, Evidence *evidence) {
    double shared = (double)scores->match->shared, rows = (double)scores->count;
    for (size_t c = 0; c < scores->sample->n_classes; c++) {
        if (!match_knows(scores->match, c))
            continue;
        double inside = (double)scores->sample->sizes[c], error = sqrt((rows + 1) / (12 * inside * (rows - inside)));
        double shortfall = (aucs[c].best_for_rows + aucs[c].best_for_score) / 2 - aucs[c].own;
        evidence->auc += aucs[c].own / shared;
        evidence->error += error / shared / sqrt(shared - 1);
        double allowed = evidence->is_trusted ? MOST_TRUSTED_CLASS_ERRORS : MOST_CLASS_ERRORS;
        evidence->fits[c] = shared == 2 || shortfall <= allowed * error;
        evidence->fitting_auc += evidence->fits[c] * aucs[c].own;
        evidence->n_fitting += evidence->fits[c];
    }
    evidence->fitting_auc = evidence->n_fitting > 1 ? evidence->fitting_auc / (double)evidence->n_fitting : 0;
}

static void score_and_rank(const Sample *sample, Arena *arena, const Match *match, Evidence *evidence) {
    SourceScores scores = {sample, match};
    scores.rows = arena_buffer(arena, sample->count, sizeof(Row));
    scores.class_of = arena_buffer(arena, sample->count, sizeof(size_t));
    scores.scored = arena_buffer(arena, sample->count, sample->n_classes * sizeof(Ranked));
    double *rank_sums = arena_buffer(arena, sample->n_classes, sizeof *rank_sums);
    ClassAucs *aucs = arena_array(arena, sample->n_classes, sizeof *aucs);
    if (arena->failed)
        return;
    for (size_t row = 0; row < sample->count; row++) {
        scores.rows[scores.count] = sample->rows[row];
        scores.class_of[scores.count] = sample->class_of[row];
        scores.count += match_knows(match, sample->class_of[row]);
    }
    if (!source_decide(sample->run, match->source, (Visit){scores.rows, scores.count, score_row, &scores}))
        return;
    measure_aucs(&scores, rank_sums, aucs);
    summarise_aucs(&scores, aucs, evidence);
    /* In a table, one far value or picked row changes the sizes. auto's ramps bear that, unless its ranks fail too. */
    const Source *source = match->source;
    if (source->has_points && (!source->has_basis || !source->schema || evidence->auc < USEFUL_AUC))
        evidence->scale = scale_ratio(sample, arena, match);
}

/* Decision values are all that it takes. */
static Outcome outcome_before_evidence(const Match *match) {
    return match_outcome(match) == SOURCE_NO_ROWS ? SOURCE_USED : match_outcome(match);
}

static void measure_source(void *context, size_t source) {
    const Sample *sample = context;
    Arena arena = {0};
    if (outcome_before_evidence(&sample->matches[source]) == SOURCE_USED && run_continues(sample->run))
        score_and_rank(sample, &arena, &sample->matches[source], &sample->evidence[source]);
    run_granted(sample->run, &arena);
    arena_free(&arena);
}

/* ---- Outcomes ---- */

static void decide_outcome(const Evidence *evidence, SourceRecord *record) {
    bool trusted = evidence->is_trusted;
    bool clears = evidence->auc > 0.5 + LEAST_ERRORS * evidence->error;
    double weight = clears ? 2 * evidence->fitting_auc - 1 - LEAST_ERRORS * evidence->error : 0;
    bool contradicted = evidence->auc + 2 * evidence->error < USEFUL_AUC || evidence->n_fitting < 2;
    record->evidence = evidence->auc;
    record->weight = 0;
    if (evidence->scale != 1 && !trusted) {
        record->outcome = SOURCE_OTHER_SCALE;
    } else if (trusted && !contradicted && weight < TRUSTED_WEIGHT) {
        record->outcome = SOURCE_TRUSTED;
        record->weight = TRUSTED_WEIGHT;
    } else if (weight > 0) {
        record->outcome = SOURCE_USED;
        record->weight = weight;
    } else {
        record->outcome = contradicted ? SOURCE_CONTRADICTED : SOURCE_UNDECIDED;
    }
}

/* To ask for a source's classes to be kept is to say that it is related. */
static bool is_trusted(const Request *request, const Plan *plan, size_t s) {
    const Source *source = &request->sources[s];
    size_t usable = 0;
    bool has_further_class = false;
    for (size_t other = 0; other < request->n_sources; other++)
        usable += request->sources[other].flaw == SOURCE_USED;
    for (size_t c = 0; c < source->n_classes; c++)
        has_further_class |= class_with_label(plan->classes.labels, plan->n_own_classes,
                                              source_label(source, request->settings, c)) == NO_CLASS;
    return source->trusted || (request->settings->keep && (has_further_class || usable == 1));
}

Evidence *evidence_weigh(Run *run, Arena *arena, const Request *request, const Plan *plan, const Match *matches) {
    Sample sample = {run, matches, arena_array(arena, request->n_sources, sizeof(Evidence)), plan->n_own_classes};
    draw_sample(&sample, arena, plan, request->settings->seed);
    bool *fits = arena_array(arena, request->n_sources, sample.n_classes * sizeof *fits);
    if (!run_granted(run, arena))
        return NULL;
    for (size_t s = 0; s < request->n_sources; s++)
        sample.evidence[s] =
            (Evidence){.fits = fits + s * sample.n_classes, .is_trusted = is_trusted(request, plan, s), .scale = 1};
    if (!run_tasks(run, request->n_sources, measure_source, &sample))
        return NULL;
    for (size_t s = 0; s < request->n_sources; s++) {
        SourceRecord *record = &plan->provenance.sources[s];
        record->outcome = outcome_before_evidence(&matches[s]);
        if (record->outcome == SOURCE_USED)
            decide_outcome(&sample.evidence[s], record);
        if (sample.evidence[s].scale != 1)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "source %s is on another scale: its features are %.3g times the data's%s; scale the data as its "
                    "rows were scaled",
                    record->name, sample.evidence[s].scale,
                    outcome_is_use(record->outcome) ? "" : ", so it is skipped");
    }
    return sample.evidence;
}
