/* How good a model is on labelled rows. */
#include "report/assess_parts.h"
#include "report/figures.h"
#include "report/reports.h"

#include <math.h>
#include <stdio.h>

/* A row for each value of the key and each figure. */
static void add_by_key(Run *run, Arena *arena, const Answered *answered, const Key *key, size_t n_figures,
                       Report *report) {
    size_t *starts = arena_array(arena, key->count + 2, sizeof *starts), n_filled = 0;
    Case *sorted = arena_buffer(arena, answered->cases.count, sizeof *sorted);
    if (!run_granted(run, arena))
        return;
    for (size_t i = 0; i < answered->cases.count; i++)
        n_filled += starts[key->of_row[answered->rows[i]] + 2]++ == 0;
    for (size_t value = 0; value < key->count; value++)
        starts[value + 2] += starts[value + 1];
    for (size_t i = 0; i < answered->cases.count; i++)
        sorted[starts[key->of_row[answered->rows[i]] + 1]++] = answered->cases.cases[i];
    Report *part = report_add_part(run, report, "by", n_filled * n_figures);
    for (size_t value = 0, row = 0; part && value < key->count && run_continues(run); value++) {
        Cases cases = answered->cases;
        cases.cases = sorted + starts[value];
        if ((cases.count = starts[value + 1] - starts[value]) == 0)
            continue;
        for (size_t i = 0; i < n_figures; i++) {
            report_put_text(part, row + i, "by", "%s", key->names[value]);
            report_put_number(part, row + i, "rows", (double)cases.count);
        }
        Figures figures = figures_measure(run, &cases, answered);
        put_figures(part, row, &figures);
        row += n_figures;
    }
}

/* ---- The verdict ---- */

/* Of many classes, the probability that is judged is the answer's. */
static const char *judge_top_class(const Figures *figures) {
    Estimate level = figures->of[OBSERVED_OVER_EXPECTED];
    bool is_near = fabs(level.value - 1) < 0.05;
    if (isnan(level.low))
        return "";
    if (level.high < 1)
        return is_near ? " It is a little too sure of its answers."
                       : " It is too sure of its answers: they were right less often than it expected.";
    if (level.low > 1)
        return is_near ? " It is a little more cautious than it need be."
                       : " It is more cautious than it need be: its answers were right more often than it expected.";
    return " Its answers were right as often as it expected.";
}

static const char *judge_probabilities(const Figures *figures) {
    Estimate level = figures->of[OBSERVED_OVER_EXPECTED], slope = figures->of[SLOPE];
    if (isnan(level.low))
        return "";
    if ((level.low > 1 || level.high < 1) && fabs(level.value - 1) < 0.1)
        return level.low > 1 ? " Its probabilities are a little too low." : " Its probabilities are a little too high.";
    if (level.low > 1 || level.high < 1)
        return level.low > 1 ? " Its probabilities are too low: the event came more often than it expected."
                             : " Its probabilities are too high: the event came less often than it expected.";
    if (slope.low > 1 || slope.high < 1)
        return slope.low > 1 ? " Its probabilities are more cautious than they need be."
                             : " Its probabilities are too sure of themselves.";
    return " These rows show no fault in its probabilities.";
}

/* `lead` is a figure that is `blind` for a model that knows nothing. */
static void put_verdict(Report *summary, Estimate lead, double blind, const char *finding, const char *shortage,
                        const char *more) {
    bool is_clear = lead.low > blind || lead.high < blind;
    report_put_number(summary, 0, "better_than_chance", isnan(lead.low) ? (double)NAN : lead.low > blind);
    if (isnan(lead.low))
        report_put_text(summary, 0, "verdict", "The rows are too few to tell how good the model is: %s.", shortage);
    else
        report_put_text(summary, 0, "verdict", "%s: %s.%s",
                        !is_clear          ? "These rows cannot tell whether the model is better than a guess"
                        : lead.low > blind ? "The model is clearly better than a guess"
                                           : "The model is worse than a guess",
                        finding, more);
}

static void judge_classes(Arena *arena, const Answered *answered, const Figures *figures, Report *summary) {
    double *sizes = arena_array(arena, answered->classes.count, sizeof *sizes), present = 0;
    for (size_t i = 0; sizes && i < answered->cases.count; i++)
        present += sizes[(size_t)answered->cases.cases[i].truth]++ == 0;
    if (!sizes)
        return;
    size_t rarest = (size_t)answered->cases.cases->truth, commonest = rarest;
    for (size_t c = 0; c < answered->classes.count; c++) {
        rarest = sizes[c] > 0 && sizes[c] < sizes[rarest] ? c : rarest;
        commonest = sizes[c] > sizes[commonest] ? c : commonest;
    }
    double majority = 100 * sizes[commonest] / (double)answered->cases.count;
    report_put_number(summary, 0, "majority_share", majority);
    const char *rare = answered->classes.items[rarest].text, *common = answered->classes.items[commonest].text;
    char finding[500], shortage[300];
    snprintf(shortage, sizeof shortage,
             sizes[rarest] < LEAST_EVENTS ? "only %.0f are '%.*s'" : "those of a class come from too few groups",
             sizes[rarest], text_prefix(rare, 100), rare);
    Estimate right = figures->of[ACCURACY], auc = figures->of[AUC];
    int length = snprintf(finding, sizeof finding,
                          "it is right on %.1f%% of the rows (%.1f to %.1f), where always saying '%.*s' gives %.1f%%",
                          right.value, right.low, right.high, text_prefix(common, 100), common, majority);
    if (answered->has_event)
        snprintf(finding + length, sizeof finding - (size_t)length, ", and its AUC is %.3f (%.3f to %.3f)", auc.value,
                 auc.low, auc.high);
    Estimate lead = answered->has_event ? auc : figures->of[BALANCED];
    bool has_rare_class = !answered->has_event && isnan(lead.low) && right.low > majority; /* among plenty of rows */
    put_verdict(summary, has_rare_class ? right : lead,
                answered->has_event ? 0.5
                : has_rare_class    ? majority
                                    : 100 / present,
                finding, shortage, (answered->has_event ? judge_probabilities : judge_top_class)(figures));
}

static void judge_values(const Cases *cases, const Figures *figures, Report *summary) {
    Estimate error = figures->of[MAE], r2 = figures->of[R2];
    char finding[300];
    snprintf(finding, sizeof finding, "it errs by %.3g on average (%.3g to %.3g), and its R^2 is %.3f (%.3f to %.3f)",
             error.value, error.low, error.high, r2.value, r2.low, r2.high);
    put_verdict(summary, r2, 0, finding,
                cases->count < LEAST_EVENTS ? "that takes ten" : "they come from too few groups", "");
}

static void judge_coverage(const Answered *answered, Estimate held, Report *summary) {
    double asked = 100 * answered->confidence;
    const char *verdict = report_cell(summary, 0, "verdict").text;
    report_put_number(summary, 0, "confidence", answered->confidence);
    report_put_text(summary, 0, "verdict",
                    "%s Its %s held the truth in %.1f%% of the rows, %s the %g%% that was asked for.",
                    verdict ? verdict : "", answered->cases.n_classes ? "possible labels" : "ranges", held.value,
                    held.high < asked  ? "clearly short of"
                    : held.low > asked ? "which is more than"
                                       : "beside",
                    asked);
}

static Report *report_cases(Run *run, Arena *arena, const Dataset *data, const Answered *answered) {
    const Cases *cases = &answered->cases;
    Figures figures = figures_measure(run, cases, answered);
    Report *report = report_new(run, figures.count);
    if (!report)
        return NULL;
    put_figures(report, 0, &figures);
    Report *summary = report->summary;
    report_put_text(summary, 0, "report", "assess");
    report_put_number(summary, 0, "judged_rows", (double)cases->count);
    report_put_number(summary, 0, "unlabelled_rows", (double)(data->count - cases->count));
    report_put_number(summary, 0, "groups", cases->has_groups ? (double)data->keys[KEY_GROUP].count : (double)NAN);
    report_put_number(summary, 0, "positive", NAN);
    if (answered->has_event)
        report_put_text(summary, 0, "positive", "%s", answered->classes.items[1].text);
    if (cases->n_classes > 0)
        judge_classes(arena, answered, &figures, summary);
    else
        judge_values(cases, &figures, summary);
    if (answered->confidence > 0)
        judge_coverage(answered, figures.of[figures.count - 2], summary);
    add_assessment_parts(run, arena, answered, report);
    if (data->keys[KEY_BY].of_row)
        add_by_key(run, arena, answered, &data->keys[KEY_BY], figures.count, report);
    return report;
}

Report *assess_model(Run *run, const Model *model, const Dataset *data, const Settings *settings) {
    Arena arena = {0};
    Answered answered;
    Report *report =
        answer_cases(run, &arena, model, data, settings, &answered) ? report_cases(run, &arena, data, &answered) : NULL;
    run_granted(run, &arena);
    arena_free(&arena);
    return report_finish(run, report);
}
