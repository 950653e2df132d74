#include "report/assess_parts.h"

#include "base/ranking.h"
#include "report/significance.h"

#include <math.h>
#include <stdio.h>

enum { MOST_CONFUSED = 100, MOST_BINS = 10, ROWS_PER_BIN = 20, MOST_ROC_POINTS = 100, BENEFIT_STEPS = 50 };

static void add_confusion(Run *run, Arena *arena, const Answered *answered, Report *report) {
    size_t count = answered->classes.count;
    double *cells = arena_array(arena, count * count, sizeof *cells);
    Report *part = run_granted(run, arena) ? report_add_part(run, report, "confusion", count) : NULL;
    for (size_t i = 0; part && i < answered->cases.count; i++)
        cells[(size_t)answered->cases.cases[i].truth * count + (size_t)answered->cases.cases[i].answer]++;
    for (size_t truth = 0; part && truth < count; truth++) {
        double rows = 0;
        report_put_text(part, truth, "class", "%s", answered->classes.items[truth].text);
        for (size_t answer = 0; answer < count; answer++) {
            char column[MAX_NAME_BYTES + 16];
            snprintf(column, sizeof column, "predicted:%s", answered->classes.items[answer].text);
            report_put_number(part, truth, column, cells[truth * count + answer]);
            rows += cells[truth * count + answer];
        }
        report_put_number(part, truth, "recall", 100 * cells[truth * count + truth] / rows);
    }
}

/* Rows that are taken for the event, and all rows: each as the others, and then the events. */
typedef struct {
    double flagged[2], all[2];
} Flagging;

static Flagging flag_from(const Cases *cases, double threshold) {
    Flagging flagging = {0};
    for (const Case *each = cases->cases; each < cases->cases + cases->count; each++) {
        flagging.all[each->truth == 1]++;
        flagging.flagged[each->truth == 1] += each->score >= threshold;
    }
    return flagging;
}

/* Without probabilities, the thresholds are decision values. */
static void add_thresholds(Run *run, const Cases *cases, Report *report) {
    static const double PROBABILITIES[] = {0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9}, DECISIONS[] = {-1, -0.5, 0, 0.5, 1};
    bool has_probabilities = !isnan(cases->cases->probability);
    size_t count = (has_probabilities ? sizeof PROBABILITIES : sizeof DECISIONS) / sizeof(double);
    Report *part = report_add_part(run, report, "thresholds", count);
    for (size_t i = 0; part && i < count; i++) {
        double threshold = has_probabilities ? PROBABILITIES[i] : DECISIONS[i];
        Flagging at = flag_from(cases, threshold);
        report_put_number(part, i, "threshold", threshold);
        report_put_number(part, i, "sensitivity", 100 * at.flagged[1] / at.all[1]);
        report_put_number(part, i, "specificity", 100 - 100 * at.flagged[0] / at.all[0]);
        report_put_number(part, i, "precision", 100 * at.flagged[1] / (at.flagged[0] + at.flagged[1]));
        report_put_number(part, i, "flagged", 100 * (at.flagged[0] + at.flagged[1]) / (double)cases->count);
    }
}

/* `falling` is by score. Tied rows pass a point together. */
static void add_roc(Run *run, const Cases *cases, const Ranked *falling, Report *report) {
    size_t count = smaller_size(cases->count, MOST_ROC_POINTS);
    Flagging at = flag_from(cases, INFINITY);
    Report *part = report_add_part(run, report, "roc", count + 1);
    for (size_t point = 0, next = 0; part && point <= count; point++) {
        for (; next < cases->count &&
               (next < point * cases->count / count || (next > 0 && falling[next].key == falling[next - 1].key));
             next++)
            at.flagged[cases->cases[falling[next].index].truth == 1]++;
        report_put_number(part, point, "false_alarms", 100 * at.flagged[0] / at.all[0]);
        report_put_number(part, point, "sensitivity", 100 * at.flagged[1] / at.all[1]);
    }
}

/* A false alarm costs the threshold's odds, in events found (Vickers and Elkin 2006). The thresholds reach as far as
 * the probabilities of nearly all rows. */
static void add_net_benefit(Run *run, const Cases *cases, const Ranked *falling, Report *report) {
    static const double REACHES[] = {0.05, 0.1, 0.2, 0.5, 1};
    const double *reach = REACHES;
    while (*reach < fmin(1, falling[cases->count / 100].key))
        reach++;
    Report *part = report_add_part(run, report, "net_benefit", BENEFIT_STEPS - 1);
    for (size_t i = 0; part && i < part->n_rows; i++) {
        double threshold = *reach * (double)(i + 1) / BENEFIT_STEPS, odds = threshold / (1 - threshold);
        Flagging at = flag_from(cases, threshold);
        report_put_number(part, i, "threshold", threshold);
        report_put_number(part, i, "model", (at.flagged[1] - odds * at.flagged[0]) / (double)cases->count);
        report_put_number(part, i, "all", (at.all[1] - odds * at.all[0]) / (double)cases->count);
    }
}

static double outcome_of(const Cases *cases, const Ranked *row) {
    return cases->n_classes ? cases->cases[row->index].came_true : cases->cases[row->index].truth;
}

static void put_bin(Report *part, size_t bin, const Cases *cases, const Ranked *members, size_t count) {
    double rows = (double)count, expected = 0, observed = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        expected += members[i].key / rows;
        observed += outcome_of(cases, &members[i]) / rows;
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(outcome_of(cases, &members[i]) - observed, 2) / (rows - 1) / rows;
    double reach = interval_reach(count - 1) * sqrt(squares);
    Estimate mean = cases->n_classes ? estimate_share(fmin(1, observed), rows, interval_reach(SIZE_MAX))
                                     : (Estimate){observed, observed - reach, observed + reach};
    report_put_number(part, bin, "rows", rows);
    report_put_number(part, bin, "expected", expected);
    report_put_number(part, bin, "observed", mean.value);
    report_put_number(part, bin, "low", cases->has_groups ? (double)NAN : mean.low);
    report_put_number(part, bin, "high", cases->has_groups ? (double)NAN : mean.high);
}

/* The nearest place at which the keys change, or an end. */
static size_t between_ties(const Ranked *falling, size_t count, size_t place) {
    size_t before = place, after = place;
    while (before > 0 && before < count && falling[before - 1].key == falling[before].key)
        before--;
    while (after > 0 && after < count && falling[after - 1].key == falling[after].key)
        after++;
    return place - before < after - place ? before : after;
}

/* In bins of about equally many rows, from the lowest: of a probability, or of a regression's answer. */
static void add_calibration(Run *run, const Cases *cases, const Ranked *falling, Report *report) {
    size_t most = smaller_size(MOST_BINS, larger_size(2, cases->count / ROWS_PER_BIN)), starts[MOST_BINS + 1] = {0},
           n_bins = 0;
    for (size_t bin = 1; bin <= most; bin++) {
        size_t end = between_ties(falling, cases->count, bin * cases->count / most);
        if (end > starts[n_bins])
            starts[++n_bins] = end;
    }
    Report *part = report_add_part(run, report, "calibration", n_bins);
    for (size_t bin = 0; part && bin < n_bins; bin++)
        put_bin(part, n_bins - 1 - bin, cases, falling + starts[bin], starts[bin + 1] - starts[bin]);
}

void add_assessment_parts(Run *run, Arena *arena, const Answered *answered, Report *report) {
    const Cases *cases = &answered->cases;
    if (cases->n_classes > 0 && cases->n_classes <= MOST_CONFUSED)
        add_confusion(run, arena, answered, report);
    Ranked *falling = arena_buffer(arena, cases->count, sizeof *falling);
    if (!run_granted(run, arena) || (cases->n_classes > 0 && !answered->has_event && !has_forecasts(answered)))
        return;
    for (size_t i = 0; i < cases->count; i++) {
        const Case *each = &cases->cases[i];
        falling[i] = (Ranked){answered->has_event ? each->score
                              : cases->n_classes  ? each->probability
                                                  : each->answer,
                              i};
    }
    ranking_sort(falling, cases->count);
    if (answered->has_event) {
        add_thresholds(run, cases, report);
        add_roc(run, cases, falling, report);
    }
    if (cases->n_classes == 0 || has_forecasts(answered))
        add_calibration(run, cases, falling, report);
    if (answered->has_event && has_forecasts(answered))
        add_net_benefit(run, cases, falling, report);
}
