#include "report/reports.h"

#include "data/folds.h"
#include "data/translation.h"
#include "report/scores.h"
#include "report/significance.h"
#include "train/check.h"
#include "train/cross_validate.h"
#include "train/train.h"
#include "transfer/align.h"
#include "transfer/choose_scaling.h"
#include "transfer/measure/warnings.h"

#include <math.h>
#include <string.h>

enum { USUAL_FOLDS = 5, MAJORITY_ROW = 0, FIRST_METHOD_ROW = 1 };
/* A method is trained hundreds of times here, so one that limits its rows gets only this part of them. */
enum { ROW_LIMIT_DIVISOR = 16 };
static const double SIGNIFICANCE = 0.05;

/* Every contender labels each judged row once in each round. With a test set there is one round, and no folds. */
typedef struct {
    Run *run;
    const Request *request;
    const Dataset *test, *judged;
    Request aligned; /* with the columns of all the sources, for each one unchanged */
    Dataset aligned_judged;
    Metric metric;
    bool is_regression; /* and then the metric is 100 R^2 */
    double variance;    /* of its judged values */
    size_t n_folds, n_rounds;
    const size_t **fold_of; /* per round */
    size_t n_counted;
    size_t *counted;   /* the judged rows of positive weight */
    double *shares;    /* per counted row: its part in the metric */
    double *labels;    /* the current contender's: per round, then judged row */
    double *alone;     /* the same of the tuned target alone */
    double *automatic; /* and of auto */
    double *differences;
    Classes classes;    /* of the data */
    const size_t *seen; /* per source: the judged rows that it holds */
    Report *report;
} Comparison;

static bool weigh_rows(Comparison *comparison, Arena *arena) {
    const Dataset *judged = comparison->judged;
    Classes classes;
    if (!classes_group(comparison->run, arena, judged, &classes, &comparison->counted))
        return false;
    size_t count = comparison->n_counted = classes.starts[classes.count];
    comparison->shares = arena_buffer(arena, count, sizeof(double));
    if (!run_granted(comparison->run, arena))
        return false;
    for (size_t i = 0; i < count; i++)
        comparison->shares[i] = dataset_weight(judged, comparison->counted[i]);
    weights_to_shares(&classes, comparison->metric == METRIC_BALANCED, comparison->shares);
    Scores scores = {.is_weighted = true};
    scores_add(comparison->run, &scores, judged, judged->labels);
    comparison->variance = scores.errors.yy / scores.all.rows;
    scores_free(&scores);
    if (comparison->is_regression && !(comparison->variance > 0))
        return RUN_FAIL(comparison->run, ACCGEN_ERR_ARGUMENT, "the values do not vary, so there is nothing to compare");
    return comparison->test || count > classes.count ||
           RUN_FAIL(comparison->run, ACCGEN_ERR_ARGUMENT,
                    "with one row per class there is nothing to cross-validate; give test rows (--test)");
}

static bool prepare(Comparison *comparison, Arena *arena, size_t n_folds) {
    const Settings *settings = comparison->request->settings;
    size_t rows = comparison->judged->count;
    if (n_folds < 2)
        return RUN_FAIL(comparison->run, ACCGEN_ERR_ARGUMENT, "cross-validation needs at least 2 folds");
    if (!weigh_rows(comparison, arena))
        return false;
    comparison->n_folds = comparison->test ? 0 : smaller_size(n_folds, comparison->n_counted);
    /* Leave-one-out has only one set of folds. */
    comparison->n_rounds = comparison->test || n_folds >= comparison->n_counted ? 1 : settings->repeats;
    comparison->fold_of = arena_buffer(arena, comparison->n_rounds, sizeof(const size_t *));
    comparison->labels = arena_array(arena, comparison->n_rounds, rows * sizeof(double));
    comparison->alone = arena_array(arena, comparison->n_rounds, rows * sizeof(double));
    comparison->automatic = arena_array(arena, comparison->n_rounds, rows * sizeof(double));
    comparison->differences = arena_buffer(arena, comparison->n_rounds, rows * sizeof(double));
    for (size_t round = 0; run_granted(comparison->run, arena) && !comparison->test && round < comparison->n_rounds;
         round++)
        comparison->fold_of[round] =
            folds_of_dataset(comparison->run, arena, comparison->judged, comparison->n_folds, settings->seed, round);
    return run_ok(comparison->run);
}

/* ---- Scores ---- */

static double points_for(const Comparison *comparison, const double *labels, size_t round, size_t counted) {
    size_t row = comparison->counted[counted];
    double error = labels[round * comparison->judged->count + row] - comparison->judged->labels[row];
    return comparison->is_regression ? 100 * (1 - error * error / comparison->variance) : error == 0 ? 100 : 0;
}

/* scores_free must follow. */
static Scores scores_of(const Comparison *comparison, const double *labels) {
    Scores scores = {.is_weighted = true};
    for (size_t round = 0; round < comparison->n_rounds; round++)
        scores_add(comparison->run, &scores, comparison->judged, labels + round * comparison->judged->count);
    return scores;
}

static double score(const Comparison *comparison, const double *labels, Metric metric) {
    Scores scores = scores_of(comparison, labels);
    double result = comparison->is_regression   ? scores_r2(&scores)
                    : metric == METRIC_BALANCED ? scores_balanced(&scores)
                                                : scores_accuracy(&scores);
    scores_free(&scores);
    return result;
}

static Gain gain_over_alone(const Comparison *comparison, const double *labels) {
    const double *shares = comparison->shares;
    double *differences = comparison->differences, folds = (double)comparison->n_folds;
    size_t all_folds = comparison->n_rounds * comparison->n_folds;
    memset(differences, 0, all_folds * sizeof *differences);
    for (size_t round = 0; round < comparison->n_rounds; round++) {
        for (size_t i = 0; i < comparison->n_counted; i++) {
            double difference =
                points_for(comparison, labels, round, i) - points_for(comparison, comparison->alone, round, i);
            if (comparison->test)
                differences[i] = difference;
            else
                differences[round * comparison->n_folds + comparison->fold_of[round][comparison->counted[i]]] +=
                    folds * shares[i] * difference;
        }
    }
    return comparison->test ? gain_over_rows(differences, shares, comparison->n_counted)
                            : gain_over_folds(differences, all_folds, 1 / (folds - 1));
}

static void put_name(const Comparison *comparison, size_t row, const char *name, const char *kind) {
    report_put_text(comparison->report, row, "name", "%s", name);
    report_put_text(comparison->report, row, "kind", "%s", kind);
}

static void put_scores(const Comparison *comparison, size_t row, const double *labels) {
    Gain gain = gain_over_alone(comparison, labels);
    Scores scores = scores_of(comparison, labels);
    if (comparison->is_regression) {
        report_put_errors(comparison->report, row, &scores);
    } else {
        report_put_number(comparison->report, row, "accuracy", scores_accuracy(&scores));
        report_put_number(comparison->report, row, "balanced", scores_balanced(&scores));
    }
    scores_free(&scores);
    report_put_number(comparison->report, row, "gain", gain.mean);
    report_put_number(comparison->report, row, "standard_error", gain.error);
}

static void put_verdict(const Comparison *comparison) {
    Report *summary = comparison->report->summary;
    const Source *suspect = NULL;
    double suspects = 0;
    for (size_t s = comparison->request->n_sources; s-- > 0;) {
        suspect = comparison->seen[s] ? &comparison->request->sources[s] : suspect;
        suspects += comparison->seen[s] > 0;
    }
    Gain gain = gain_over_alone(comparison, comparison->automatic);
    double p = suspect ? 1 : gain_p_value(gain);
    report_put_number(summary, 0, "helps", p < SIGNIFICANCE);
    report_put_number(summary, 0, "p_value", p);
    report_put_number(summary, 0, "overlapping_sources", suspects);
    if (suspect)
        report_put_text(
            summary, 0, "verdict",
            "No gain can be claimed: source %s was trained on rows that it is measured on. Give rows that no "
            "source has seen (--test).",
            suspect->name);
    else
        report_put_text(summary, 0, "verdict",
                        "%s: auto %s %.1f points of %s against the tuned target alone (p %s %.3f).",
                        p < SIGNIFICANCE ? "Transfer helps here" : "These rows show no clear gain from transfer",
                        gain.mean < -0.05 ? "loses" : "gains", fabs(gain.mean),
                        comparison->is_regression               ? "R^2, in percent,"
                        : comparison->metric == METRIC_BALANCED ? "balanced accuracy"
                                                                : "accuracy",
                        p < 0.001 ? "<" : "=", fmax(p, 0.001));
}

/* ---- Contenders ---- */

static Request request_for(const Comparison *comparison, const Method *method) {
    Request request = *comparison->request;
    request.method = method;
    request.progress /= (double)(comparison->n_rounds * method_count());
    return request;
}

/* What one method cost, and how good its probabilities were. */
typedef struct {
    Effort effort;
    ForecastScores forecast;
} Trial;

static bool label_judged_rows(const Comparison *comparison, const Request *request, double *labels, Trial *trial) {
    Forecasts forecasts = {.is_weighted = true};
    Effort effort = {.forecasts = &forecasts};
    bool ok = true;
    for (size_t round = 0; ok && round < comparison->n_rounds; round++)
        ok = comparison->test
                 ? train_and_label(comparison->run, request, comparison->test, labels, &effort)
                 : label_held_out(comparison->run, request, comparison->fold_of[round], comparison->n_folds,
                                  labels + round * comparison->judged->count, &effort);
    effort.forecasts = NULL;
    *trial = (Trial){effort, forecasts_score(comparison->run, &forecasts)};
    arena_free(&forecasts.arena);
    return ok;
}

static void put_method(const Comparison *comparison, const Method *method, const double *labels, Trial trial) {
    Effort effort = trial.effort;
    size_t row = FIRST_METHOD_ROW + method_number(method);
    put_scores(comparison, row, labels);
    report_put_number(comparison->report, row, "iterations", (double)effort.iterations / (double)effort.models);
    report_put_number(comparison->report, row, "seconds", effort.seconds / (double)effort.models);
    report_put_number(comparison->report, row, "auc", trial.forecast.auc);
    report_put_number(comparison->report, row, "brier", trial.forecast.brier);
}

/* The target alone is auto with no sources. A source may also lead auto to another kind of scaling, which is no
 * transfer. So the target alone tries each of those kinds too, and its best stands. */
static bool try_alone(const Comparison *comparison, unsigned scalings_of_auto, Trial *best_trial) {
    unsigned kinds = scalings_of_auto | 1U << scaling_without_sources(comparison->request);
    double best = -INFINITY;
    for (int kind = 0; kind <= SCALING_UNIT; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        Settings settings = *comparison->request->settings;
        settings.scale = kind;
        settings.given[OPTION_SCALE] = true;
        Request request = request_for(comparison, &METHOD_AUTO);
        request.settings = &settings;
        request.n_sources = 0;
        Trial trial;
        if (!label_judged_rows(comparison, &request, comparison->labels, &trial))
            return false;
        if (score(comparison, comparison->labels, comparison->metric) > best) {
            best = score(comparison, comparison->labels, comparison->metric);
            *best_trial = trial;
            memcpy(comparison->alone, comparison->labels,
                   comparison->n_rounds * comparison->judged->count * sizeof(double));
        }
    }
    return true;
}

static bool try_auto_and_alone(const Comparison *comparison) {
    Request request = request_for(comparison, &METHOD_AUTO);
    Trial with_sources = {0}, alone = {0};
    if (!label_judged_rows(comparison, &request, comparison->automatic, &with_sources) ||
        !try_alone(comparison, with_sources.effort.scalings, &alone))
        return false;
    put_method(comparison, &METHOD_NONE, comparison->alone, alone);
    put_method(comparison, &METHOD_AUTO, comparison->automatic, with_sources);
    put_verdict(comparison);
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
    else if (label_judged_rows(comparison, &request, comparison->labels, &trial))
        put_method(comparison, method, comparison->labels, trial);
    arena_free(&cache.arena);
    return run_ok(comparison->run);
}

static void put_unchanging_scores(const Comparison *comparison, size_t row) {
    size_t rows = comparison->judged->count;
    for (size_t round = 1; round < comparison->n_rounds; round++)
        memcpy(comparison->labels + round * rows, comparison->labels, rows * sizeof(double));
    put_scores(comparison, row, comparison->labels);
}

static void try_majority(const Comparison *comparison) {
    const Dataset *data = comparison->request->data;
    Scores scores = {.is_weighted = true};
    bool ok = scores_add(comparison->run, &scores, data, data->labels);
    for (size_t row = 0; ok && row < comparison->judged->count; row++)
        comparison->labels[row] =
            comparison->is_regression ? scores.errors.mean_y : scores.classes.items[scores_majority(&scores)].label;
    arena_free(&scores.arena);
    put_name(comparison, MAJORITY_ROW, comparison->is_regression ? "mean value" : "majority class", "baseline");
    put_unchanging_scores(comparison, MAJORITY_ROW);
}

static void try_source(const Comparison *comparison, const Source *source, size_t row) {
    put_name(comparison, row, source->name, "source");
    report_put_number(comparison->report, row, "rows_seen",
                      (double)comparison->seen[source - comparison->aligned.sources]);
    if (source->flaw != SOURCE_USED)
        return;
    if (source_predict(comparison->run, source, &comparison->aligned_judged,
                       (Predictions){.labels = comparison->labels})) {
        for (size_t i = 0; !comparison->is_regression && i < comparison->judged->count; i++)
            comparison->labels[i] = mapped_label(comparison->request->settings, (int32_t)comparison->labels[i]);
        put_unchanging_scores(comparison, row);
    }
}

static void put_protocol(const Comparison *comparison) {
    Report *summary = comparison->report->summary;
    report_put_text(summary, 0, "metric", "%s",
                    comparison->is_regression               ? "r2"
                    : comparison->metric == METRIC_BALANCED ? "balanced"
                                                            : "accuracy");
    report_put_number(summary, 0, "training_rows", (double)comparison->request->data->count);
    report_put_number(summary, 0, "test_rows", comparison->test ? (double)comparison->test->count : 0);
    report_put_number(summary, 0, "folds", (double)comparison->n_folds);
    report_put_number(summary, 0, "repeats", (double)comparison->n_rounds);
}

static void try_all(Comparison *comparison, Arena *arena) {
    const Request *request = comparison->request;
    size_t n_methods = method_count();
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
}

static bool align_sources(Comparison *comparison, Arena *arena) {
    comparison->aligned = *comparison->request;
    comparison->aligned_judged = *comparison->judged;
    run_mute(comparison->run);
    bool ok = align_columns(comparison->run, arena, &comparison->aligned);
    run_unmute(comparison->run);
    return ok && arrange_columns(comparison->run, arena, comparison->aligned.data->schema, &comparison->aligned_judged);
}

/* Every method is tuned. Unless weights are given the metric is balanced, and then all weigh the classes alike, so that
 * only the sources differ.
 */
static Settings settings_for_all(const Request *request, bool has_test) {
    Settings settings = *request->settings, automatic = settings;
    if (!settings.given[OPTION_CLASS_WEIGHT] && settings.type == SVM_C_SVC)
        automatic.balanced = settings.weights.count == 0 && !request->data->weights;
    settings.tune = 1;
    settings.searches_briefly = !has_test;
    settings.metric = (int)metric_of(&automatic);
    settings.given[OPTION_METRIC] = true;
    settings.balanced = settings.metric == METRIC_BALANCED ? automatic.balanced : settings.balanced;
    return settings;
}

Report *compare_methods(Run *run, const Request *given, const Dataset *given_test, size_t n_folds) {
    Settings settings = settings_for_all(given, given_test != NULL);
    Request request = *given;
    request.settings = &settings;
    request.method = &METHOD_AUTO; /* for what is checked, whichever method the settings name */
    request.in_fold = true;
    Dataset test = given_test ? *given_test : (Dataset){0};
    Comparison comparison = {run, &request, given_test ? &test : NULL, .metric = metric_of(&settings),
                             .is_regression = type_is_regression(settings.type)};
    test.has_no_classes = comparison.is_regression;
    Arena arena = {0};
    if (request.n_sources == 0) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "there is nothing to compare without sources (--from)");
    } else if (settings.type == SVM_ONE_CLASS || (given_test && !test.labels)) {
        run_record(run, ACCGEN_ERR_ARGUMENT,
                   "methods are compared by their errors, which need labels, and more than one class");
    } else if (prepare_folds(run, &arena, &request) &&
               (!given_test || read_like_data(run, &arena, request.data, &test))) {
        comparison.judged = given_test ? &test : request.data;
        comparison.seen = align_sources(&comparison, &arena)
                              ? overlap_find(run, &arena, &comparison.aligned, &comparison.aligned_judged)
                              : NULL;
        if (comparison.seen && prepare(&comparison, &arena, n_folds ? n_folds : USUAL_FOLDS))
            try_all(&comparison, &arena);
    }
    arena_free(&arena);
    return report_finish(run, comparison.report);
}
