#include "report/reports.h"

#include "data/translation.h"
#include "report/contest.h"
#include "train/check.h"
#include "train/train.h"
#include "transfer/align.h"
#include "transfer/choose_scaling.h"
#include "transfer/measure/warnings.h"

#include <math.h>
#include <stdio.h>

enum { USUAL_FOLDS = 5, MAJORITY_ROW = 0, FIRST_METHOD_ROW = 1 };
/* A method is trained hundreds of times here, so one that limits its rows gets only this part of them. */
enum { ROW_LIMIT_DIVISOR = 16 };
/* With more sources than this, one round of folds, with half of their vectors, takes long enough. */
enum { MANY_SOURCES = 20 };
static const double SIGNIFICANCE = 0.05;

/* The source that auto is least sure to beat. */
typedef struct {
    const Source *source; /* or NULL */
    Measure measure;
    Gain gain; /* of auto over it */
} Rival;

typedef struct {
    Run *run;
    const Request *request;
    const Dataset *test, *judged;
    Request aligned; /* with the columns of all the sources, for each one unchanged */
    Dataset aligned_judged;
    Contest contest;
    Answers current, alone, automatic; /* the first are those of one contender after another */
    Rival rival;
    Classes classes;    /* of the data */
    const size_t *seen; /* per source: the judged rows that it holds */
    Report *report;
} Comparison;

/* ---- Scores ---- */

static void put_name(const Comparison *comparison, size_t row, const char *name, const char *kind) {
    report_put_text(comparison->report, row, "name", "%s", name);
    report_put_text(comparison->report, row, "kind", "%s", kind);
}

static void put_interval(Report *report, size_t row, const char *low, const char *high, Gain gain) {
    double reach = interval_reach(gain.freedom) * gain.error;
    report_put_number(report, row, low, gain.mean - reach);
    report_put_number(report, row, high, gain.mean + reach);
}

static void put_scores(const Comparison *comparison, size_t row, const Answers *answers) {
    const Contest *contest = &comparison->contest;
    Report *report = comparison->report;
    Scores scores = contest_scores(contest, answers);
    if (contest->measure == BY_R2) {
        report_put_errors(report, row, &scores);
    } else {
        report_put_number(report, row, "accuracy", scores_accuracy(&scores));
        report_put_number(report, row, "balanced", scores_balanced(&scores));
    }
    scores_free(&scores);
    if (contest->measure == BY_SKILL) {
        Gain skill = contest_gain(contest, BY_SKILL, answers, NULL);
        report_put_number(report, row, "skill", skill.mean);
        put_interval(report, row, "skill_low", "skill_high", skill);
        report_put_number(report, row, "brier",
                          usual_brier(contest->blind_loss * (1 - skill.mean / 100), contest->classes.count));
    }
    Gain gain = contest_gain(contest, contest->measure, answers, &comparison->alone);
    report_put_number(report, row, "gain", gain.mean);
    report_put_number(report, row, "standard_error", gain.error);
    put_interval(report, row, "gain_low", "gain_high", gain);
}

/* With more than two classes there is no AUC, and only skill gives a Brier score. */
static void put_forecast(const Comparison *comparison, size_t row, ForecastScores forecast) {
    report_put_number(comparison->report, row, "auc", forecast.auc);
    if (comparison->contest.measure != BY_SKILL)
        report_put_number(comparison->report, row, "brier", forecast.brier);
}

typedef struct {
    char text[400];
} Phrase;

static Phrase describe_gain(Gain gain, Measure measure, const char *rival, const char *ending) {
    static const char *const MEASURES[] = {"accuracy", "balanced accuracy", "R^2, in percent,", "skill"};
    Phrase phrase;
    double p = gain_p_value(gain);
    snprintf(phrase.text, sizeof phrase.text, "%s %.1f points of %s against %.*s%s (one-sided p %s %.3f)",
             gain.mean < -0.05 ? "loses" : "gains", fabs(gain.mean), MEASURES[measure], text_prefix(rival, 200), rival,
             ending, p < 0.001 ? "<" : "=", fmax(p, 0.001));
    return phrase;
}

/* auto must beat the data alone and every source, so the greatest of the p-values counts (Berger 1982). */
static void put_verdict(const Comparison *comparison) {
    Report *summary = comparison->report->summary;
    const Rival *rival = &comparison->rival;
    const Source *suspect = NULL;
    double suspects = 0;
    for (size_t s = comparison->request->n_sources; s-- > 0;) {
        suspect = comparison->seen[s] ? &comparison->request->sources[s] : suspect;
        suspects += comparison->seen[s] > 0;
    }
    Gain gain =
        contest_gain(&comparison->contest, comparison->contest.measure, &comparison->automatic, &comparison->alone);
    double p_alone = suspect ? 1 : gain_p_value(gain), p = fmax(p_alone, rival->source ? gain_p_value(rival->gain) : 0);
    report_put_number(summary, 0, "helps", p < SIGNIFICANCE);
    report_put_number(summary, 0, "p_value", p);
    report_put_number(summary, 0, "beats_alone", p_alone < SIGNIFICANCE);
    report_put_number(summary, 0, "gain_over_source", rival->source ? rival->gain.mean : (double)NAN);
    report_put_number(summary, 0, "best_source", NAN);
    if (rival->source)
        report_put_text(summary, 0, "best_source", "%s", rival->source->name);
    report_put_number(summary, 0, "overlapping_sources", suspects);
    const char *opening = p < SIGNIFICANCE ? "Transfer helps here"
                          : p_alone < SIGNIFICANCE
                              ? "The source helps, but these rows do not show that an update beats it"
                              : "These rows show no clear gain from transfer";
    if (suspect)
        report_put_text(summary, 0, "verdict",
                        "No gain can be claimed: source %s was trained on rows that it is measured on. Give rows that "
                        "no source has seen (--test).",
                        suspect->name);
    else
        report_put_text(summary, 0, "verdict", "%s: auto %s%s%s.", opening,
                        describe_gain(gain, comparison->contest.measure, "the tuned target alone", "").text,
                        rival->source ? ", and " : "",
                        rival->source ? describe_gain(rival->gain, rival->measure, rival->source->name,
                                                      rival->measure == comparison->contest.measure
                                                          ? " unchanged"
                                                          : " unchanged, which has no probabilities to judge")
                                            .text
                                      : "");
}

/* ---- Contenders ---- */

static Request request_for(const Comparison *comparison, const Method *method) {
    Request request = *comparison->request;
    request.method = method;
    request.progress /= (double)(comparison->contest.n_rounds * method_count());
    return request;
}

/* What one method cost, and how good its probabilities were. */
typedef struct {
    Effort effort;
    ForecastScores forecast;
} Trial;

static bool label_judged_rows(const Comparison *comparison, const Request *request, Answers answers, Trial *trial) {
    const Contest *contest = &comparison->contest;
    Forecasts forecasts = {.is_weighted = true};
    Effort effort = {.forecasts = &forecasts};
    bool ok = true;
    for (size_t round = 0, rows = comparison->judged->count; ok && round < contest->n_rounds; round++)
        ok = comparison->test
                 ? train_and_label(comparison->run, request, comparison->test, answers, &effort)
                 : label_held_out(comparison->run, request, &contest->folds[round],
                                  (Answers){answers.labels + round * rows, answers.briers + round * rows}, &effort);
    effort.forecasts = NULL;
    *trial = (Trial){effort, forecasts_score(comparison->run, &forecasts)};
    arena_free(&forecasts.arena);
    return ok;
}

static void put_method(const Comparison *comparison, const Method *method, const Answers *answers, Trial trial) {
    Effort effort = trial.effort;
    size_t row = FIRST_METHOD_ROW + method_number(method);
    put_scores(comparison, row, answers);
    report_put_number(comparison->report, row, "iterations", (double)effort.iterations / (double)effort.models);
    report_put_number(comparison->report, row, "seconds", effort.seconds / (double)effort.models);
    put_forecast(comparison, row, trial.forecast);
}

/* The target alone is auto with no sources. Where that is an SVM, a source may also lead it to another kind of scaling,
 * which is no transfer. So it tries each of those kinds too, and its best stands. */
static bool try_alone(Comparison *comparison, unsigned scalings_of_auto, Trial *best_trial) {
    Request request = request_for(comparison, &METHOD_AUTO);
    bool is_svm = method_of(&request) != &METHOD_AUTO;
    unsigned kinds = (is_svm ? scalings_of_auto : 0) | 1U << scaling_without_sources(comparison->request);
    double best = -INFINITY;
    for (int kind = 0; kind <= SCALING_UNIT; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        Settings settings = *comparison->request->settings;
        settings.scale = kind;
        settings.given[OPTION_SCALE] |= is_svm;
        request.settings = &settings;
        request.n_sources = 0;
        Trial trial;
        Answers answers = comparison->current;
        if (!label_judged_rows(comparison, &request, answers, &trial))
            return false;
        double score = contest_gain(&comparison->contest, comparison->contest.measure, &answers, NULL).mean;
        if (!(score <= best)) {
            best = score;
            *best_trial = trial;
            comparison->current = comparison->alone;
            comparison->alone = answers;
        }
    }
    return true;
}

static bool try_auto_and_alone(Comparison *comparison) {
    Request request = request_for(comparison, &METHOD_AUTO);
    Trial with_sources = {0}, alone = {0};
    if (!label_judged_rows(comparison, &request, comparison->automatic, &with_sources) ||
        !try_alone(comparison, with_sources.effort.scalings, &alone))
        return false;
    put_method(comparison, &METHOD_NONE, &comparison->alone, alone);
    put_method(comparison, &METHOD_AUTO, &comparison->automatic, with_sources);
    return true;
}

static bool try_method(const Comparison *comparison, const Method *method) {
    Request request = request_for(comparison, method);
    MethodCache cache = {0};
    request.cache = &cache;
    char room[160];
    const char *objection = method_objection(&request, &comparison->classes, ROW_LIMIT_DIVISOR, room, sizeof room);
    const Settings *asked = comparison->request->settings;
    if (asked->given[OPTION_METHOD] && method_at((size_t)asked->method) != method)
        objection = "--method names another";
    Trial trial;
    if (objection)
        report_put_text(comparison->report, FIRST_METHOD_ROW + method_number(method), "skipped", "%s", objection);
    else if (label_judged_rows(comparison, &request, comparison->current, &trial))
        put_method(comparison, method, &comparison->current, trial);
    arena_free(&cache.arena);
    return run_ok(comparison->run);
}

static void try_majority(const Comparison *comparison) {
    const Dataset *data = comparison->request->data;
    bool is_regression = comparison->contest.measure == BY_R2;
    Scores scores = {.is_weighted = true};
    bool ok = scores_add(comparison->run, &scores, data, data->labels);
    size_t count = is_regression ? 0 : scores.classes.count;
    double *shares = arena_buffer(&scores.arena, count, sizeof *shares);
    int32_t *labels = arena_buffer(&scores.arena, count, sizeof *labels);
    ok = ok && run_granted(comparison->run, &scores.arena);
    for (size_t c = 0; ok && c < count; c++) {
        shares[c] = scores.by_class[c].rows / scores.all.rows;
        labels[c] = scores.classes.items[c].label;
    }
    double answer = !ok || is_regression ? scores.errors.mean_y : labels[scores_majority(&scores)];
    for (size_t row = 0; ok && row < comparison->judged->count; row++) {
        comparison->current.labels[row] = answer;
        comparison->current.briers[row] = brier_of_row(shares, labels, count, comparison->judged->labels[row]);
    }
    arena_free(&scores.arena);
    put_name(comparison, MAJORITY_ROW, is_regression ? "mean value" : "majority class", "baseline");
    contest_repeat(&comparison->contest, comparison->current);
    put_scores(comparison, MAJORITY_ROW, &comparison->current);
}

/* Takes the source's labels to the data's, and scores its probabilities. */
static ForecastScores judge_classes(const Comparison *comparison, const Source *source) {
    const Dataset *judged = comparison->judged;
    const Classes *classes = &comparison->contest.classes;
    const Settings *settings = comparison->request->settings;
    Forecasts forecasts = {.is_void = classes->count != 2};
    double *probabilities = arena_buffer(&forecasts.arena, judged->count, source->n_classes * sizeof *probabilities);
    int32_t *labels = arena_buffer(&forecasts.arena, source->n_classes, sizeof *labels);
    bool ok = run_granted(comparison->run, &forecasts.arena) &&
              source_probabilities(comparison->run, source, &comparison->aligned_judged, probabilities);
    for (size_t c = 0; ok && c < source->n_classes; c++)
        labels[c] = source_label(source, settings, c);
    for (size_t r = 0; ok && r < judged->count; r++, probabilities += source->n_classes) {
        comparison->current.labels[r] =
            labels[class_with_label(source->labels, source->n_classes, (int32_t)comparison->current.labels[r])];
        comparison->current.briers[r] = brier_of_row(probabilities, labels, source->n_classes, judged->labels[r]);
        Forecast forecast = {0, dataset_weight(judged, r), judged->labels[r] == classes->labels[0]};
        for (size_t c = 0; c < source->n_classes; c++)
            forecast.probability += labels[c] == classes->labels[0] ? probabilities[c] : 0;
        ok = forecasts_put(comparison->run, &forecasts, forecast);
    }
    ForecastScores scores = forecasts_score(comparison->run, &forecasts);
    arena_free(&forecasts.arena);
    return scores;
}

/* Probabilities that had to be made up for a source are too easy to beat. */
static void weigh_as_rival(Comparison *comparison, const Source *source) {
    const Contest *contest = &comparison->contest;
    Measure measure = contest->measure == BY_SKILL && !source->has_log_odds ? BY_ACCURACY : contest->measure;
    Gain gain = contest_gain(contest, measure, &comparison->automatic, &comparison->current);
    if (!comparison->rival.source || gain_p_value(gain) > gain_p_value(comparison->rival.gain))
        comparison->rival = (Rival){source, measure, gain};
}

static void try_source(Comparison *comparison, const Source *source, size_t row) {
    put_name(comparison, row, source->name, "source");
    report_put_number(comparison->report, row, "rows_seen",
                      (double)comparison->seen[source - comparison->aligned.sources]);
    if (source->flaw != SOURCE_USED || !source_predict(comparison->run, source, &comparison->aligned_judged,
                                                       (Predictions){comparison->current.labels}))
        return;
    if (comparison->contest.measure != BY_R2)
        put_forecast(comparison, row, judge_classes(comparison, source));
    contest_repeat(&comparison->contest, comparison->current);
    put_scores(comparison, row, &comparison->current);
    weigh_as_rival(comparison, source);
}

static void put_protocol(const Comparison *comparison) {
    static const char *const MEASURES[] = {"accuracy", "balanced", "r2", "skill"};
    const Contest *contest = &comparison->contest;
    const Dataset *judged = comparison->judged;
    Report *summary = comparison->report->summary;
    size_t n_splits = contest->folds ? judged->n_splits : 0;
    report_put_text(summary, 0, "report", "compare");
    report_put_text(summary, 0, "metric", "%s", MEASURES[contest->measure]);
    report_put_number(summary, 0, "training_rows", (double)comparison->request->data->count);
    report_put_number(summary, 0, "test_rows", comparison->test ? (double)comparison->test->count : 0);
    report_put_number(summary, 0, "folds", (double)(n_splits ? n_splits : contest->folds ? contest->folds->count : 0));
    report_put_number(summary, 0, "repeats", n_splits ? 1 : (double)contest->n_rounds);
}

static void try_all(Comparison *comparison, Arena *arena) {
    const Request *request = comparison->request;
    size_t n_methods = method_count();
    comparison->current = contest_answers(arena, &comparison->contest);
    comparison->alone = contest_answers(arena, &comparison->contest);
    comparison->automatic = contest_answers(arena, &comparison->contest);
    comparison->report = report_new(comparison->run, FIRST_METHOD_ROW + n_methods + request->n_sources);
    if (!comparison->report ||
        !classes_group(comparison->run, arena, request->data, &comparison->classes, &(size_t *){NULL}))
        return;
    put_protocol(comparison);
    for (size_t m = 0; m < n_methods; m++) {
        bool is_alone = method_at(m) == &METHOD_NONE;
        put_name(comparison, FIRST_METHOD_ROW + m, is_alone ? "target alone" : method_at(m)->name,
                 is_alone ? "alone" : "method");
        report_put_number(comparison->report, FIRST_METHOD_ROW + m, "skipped", NAN);
    }
    if (!try_auto_and_alone(comparison))
        return;
    for (size_t m = 0; m < n_methods; m++)
        if (method_at(m) != &METHOD_NONE && method_at(m) != &METHOD_AUTO && !try_method(comparison, method_at(m)))
            return;
    try_majority(comparison);
    for (size_t s = 0; s < request->n_sources && run_continues(comparison->run); s++)
        try_source(comparison, &comparison->aligned.sources[s], FIRST_METHOD_ROW + n_methods + s);
    put_verdict(comparison);
}

static bool align_sources(Comparison *comparison, Arena *arena) {
    comparison->aligned = *comparison->request;
    comparison->aligned_judged = *comparison->judged;
    run_mute(comparison->run);
    bool ok = align_columns(comparison->run, arena, &comparison->aligned);
    run_unmute(comparison->run);
    return ok && arrange_columns(comparison->run, arena, comparison->aligned.data->schema, &comparison->aligned_judged);
}

/* Probabilities are judged, unless the user has asked for a metric or for weights of classes. */
static Measure measure_of(const Settings *settings) {
    if (type_is_regression(settings->type))
        return BY_R2;
    if (!settings->given[OPTION_METRIC] && !settings->balanced && settings->weights.count == 0)
        return BY_SKILL;
    return metric_of(settings) == METRIC_BALANCED ? BY_BALANCED : BY_ACCURACY;
}

/* Every method is tuned. For balanced accuracy all weigh the classes alike, so that only the sources differ. */
static Settings settings_for_all(const Request *request, bool has_test) {
    Settings settings = *request->settings;
    Measure measure = measure_of(&settings);
    settings.tune = 1;
    settings.searches_briefly = !has_test;
    settings.probability |= measure == BY_SKILL;
    settings.balanced |= measure == BY_BALANCED && !settings.given[OPTION_CLASS_WEIGHT] &&
                         settings.weights.count == 0 && !request->data->weights;
    return settings;
}

Report *compare_methods(Run *run, const Request *given, const Dataset *given_test, size_t n_folds) {
    Settings settings = settings_for_all(given, given_test != NULL);
    if (given->n_sources > MANY_SOURCES && !given_test && !settings.given[OPTION_REPEATS]) {
        settings.repeats = 1;
        settings.carry /= settings.given[OPTION_CARRY] ? 1 : 2;
    }
    Request request = *given;
    request.settings = &settings;
    request.method = &METHOD_AUTO; /* for what is checked, whichever method the settings name */
    request.in_fold = true;
    Dataset test = given_test ? *given_test : (Dataset){0};
    Comparison comparison = {run, &request, given_test ? &test : NULL,
                             .contest = {run, .measure = measure_of(given->settings)}};
    test.has_no_classes = type_is_regression(settings.type);
    Arena arena = {0};
    if (request.n_sources == 0) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "there is nothing to compare without sources (--from)");
    } else if (settings.type == SVM_ONE_CLASS || (given_test && !test.labels)) {
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "methods are compared by their errors, which need labels, and more than one class");
    } else if (prepare_folds(run, &arena, &request) &&
               (!given_test || read_like_data(run, &arena, request.data, &test))) {
        comparison.judged = comparison.contest.judged = given_test ? &test : request.data;
        comparison.seen = align_sources(&comparison, &arena)
                              ? overlap_find(run, &arena, &comparison.aligned, &comparison.aligned_judged)
                              : NULL;
        if (comparison.seen && contest_open(&arena, &settings,
                                            given_test ? 0
                                            : n_folds  ? n_folds
                                                       : USUAL_FOLDS,
                                            &comparison.contest))
            try_all(&comparison, &arena);
    }
    arena_free(&arena);
    return report_finish(run, comparison.report);
}
