#include "page/pages.h"

#include "page/effects_page.h"
#include "page/plots.h"

#include <math.h>
#include <string.h>

/* ---- assess ---- */

typedef struct {
    const char *name, *title;
    int decimals;
    const char *meaning;
} Figure;

static const Figure *figure_in(const Report *table, size_t row) {
    static const Figure FIGURES[] = {
        {"accuracy", "Accuracy, %", 1, "The rows that it got right."},
        {"balanced", "Balanced accuracy, %", 1, "The same, if every class were equally common."},
        {"auc", "AUC", 3, "The chance that a row of a class scores higher for it than another row. 0.5 is a guess."},
        {"brier", "Brier score", 3, "The mean squared error of its probabilities. Lower is better."},
        {"calibration_slope", "Calibration slope", 2, "1 is right. Under 1 it is too sure, and over 1 too cautious."},
        {"observed_over_expected", "Observed / expected", 2,
         "1 is right. Over 1, what it expected came true more often than it said."},
        {"coverage", "Truth held, %", 1, "The rows whose range or possible labels held the truth."},
        {"possible_labels", "Possible labels", 2, "How many a row has on average."},
        {"width", "Width", -3, "Of a row's range, on average."},
        {"rmse", "RMSE", -3, "Its usual error, where large errors count for more."},
        {"mae", "Mean error", -3, "How far its answers are off on average."},
        {"r2", "R&sup2;", 3, "The part of the variation that it explains. 0 is always answering the mean."}};
    size_t i = 0;
    while (i + 1 < sizeof FIGURES / sizeof *FIGURES &&
           strcmp(FIGURES[i].name, report_cell(table, row, "name").text) != 0)
        i++;
    return &FIGURES[i];
}

static void put_interval(const Page *page, const Report *table, size_t row) {
    if (isnan(cell_at(table, row, "low"))) {
        html_put(page, "too few rows");
        return;
    }
    html_number(page, cell_at(table, row, "low"), figure_in(table, row)->decimals);
    html_put(page, "&nbsp;to&nbsp;");
    html_number(page, cell_at(table, row, "high"), figure_in(table, row)->decimals);
}

static void put_figures(const Page *page, const Report *report) {
    html_section(page, "The figures",
                 "Other rows would give somewhat other figures. Each range holds the true one 19 times in 20.");
    html_put(page, "<table><thead><tr><th>Figure</th><th>Value</th><th>Range</th><th class=\"words\">What it "
                   "means</th></tr></thead>\n");
    for (size_t row = 0; row < report->n_rows; row++) {
        const Figure *figure = figure_in(report, row);
        if (isnan(cell_at(report, row, "value")))
            continue;
        HTML_PRINT(page, "<tr><td>%s</td><td>", figure->title);
        html_number(page, cell_at(report, row, "value"), figure->decimals);
        html_put(page, "</td><td>");
        put_interval(page, report, row);
        HTML_PRINT(page, "</td><td class=\"words\">%s</td></tr>\n", figure->meaning);
    }
    html_put(page, "</table>\n");
}

/* It has the report's own figures for each group in turn. */
static void put_by_group(const Page *page, const Report *report, const Report *by) {
    html_section(page, "Group by group",
                 "The dashed line is the figure for all rows. A group whose range misses it does better or worse than "
                 "the rest.");
    plot_ranges(page, by,
                (Ranges){"by", "value", "low", "high", NULL, figure_in(report, 0)->title, cell_at(report, 0, "value"),
                         0, report->n_rows});
    html_put(page, "<table><thead><tr><th>Group</th><th>Rows</th>");
    for (size_t i = 0; i < report->n_rows; i++)
        HTML_PRINT(page, isnan(cell_at(report, i, "value")) ? "%.0s" : "<th>%s</th>", figure_in(report, i)->title);
    html_put(page, "</tr></thead>\n");
    for (size_t first = 0; first < by->n_rows; first += report->n_rows) {
        html_put(page, "<tr><td>");
        html_text(page, report_cell(by, first, "by").text, SIZE_MAX);
        HTML_PRINT(page, "</td><td>%.0f</td>", cell_at(by, first, "rows"));
        for (size_t i = 0; i < report->n_rows; i++) {
            if (isnan(cell_at(report, i, "value")))
                continue;
            html_put(page, "<td>");
            html_number(page, cell_at(by, first + i, "value"), figure_in(report, i)->decimals);
            html_put(page, "</td>");
        }
        html_put(page, "</tr>\n");
    }
    html_put(page, "</table>\n");
}

static void put_confusion(const Page *page, const Report *confusion) {
    Arena arena = {0};
    PageColumn *columns = arena_array(&arena, confusion->n_columns + 1, sizeof *columns);
    for (size_t c = 0; columns && c < confusion->n_columns; c++) {
        const char *name = confusion->columns[c].name, *colon = strchr(name, ':');
        columns[c] = (PageColumn){name, colon ? colon + 1 : c == 0 ? "True class" : "Right, %", colon ? 0 : 1};
    }
    html_section(page, "What it took each class for",
                 "Each line is a true class, and counts its rows by the model's answer.");
    if (run_granted(page->run, &arena))
        html_table(page, confusion, columns);
    arena_free(&arena);
}

static void put_calibration(const Page *page, const Report *report, const Report *bins) {
    bool has_event = report_cell(report->summary, 0, "positive").text,
         has_classes = !isnan(cell_at(report->summary, 0, "majority_share"));
    html_section(page, has_classes ? "Can its probabilities be believed?" : "Are its answers too high or too low?",
                 "The rows are sorted by what the model said, and cut into about equal parts. Dots on the dashed line "
                 "mean that it came true.");
    plot_curve(page, bins,
               has_event
                   ? (Curve){"expected", "observed", "The probability that it gave", "How often the event came", true}
               : has_classes
                   ? (Curve){"expected", "observed", "The probability of its answer", "How often that was right", true}
                   : (Curve){"expected", "observed", "Its mean answer", "The true mean", true});
}

static void put_net_benefit(const Page *page, const Report *benefits) {
    html_section(page, "Is it worth acting on?",
                 "Net benefit is the events found per row, less the false alarms at the cost that a threshold implies. "
                 "Acting on the model is blue, on all rows orange, and on none dashed. The highest line is best.");
    plot_lines(page, benefits,
               (Series){"threshold", "model", "all", "Threshold", "Net benefit", 0, benefits->n_rows,
                        -fabs(cell_at(benefits, 0, "all")) / 5});
}

static void put_assessment(const Page *page, const Report *report) {
    static const PageColumn THRESHOLDS[] = {{"threshold", "Threshold", 2},        {"sensitivity", "Sensitivity, %", 1},
                                            {"specificity", "Specificity, %", 1}, {"precision", "Precision, %", 1},
                                            {"flagged", "Rows flagged, %", 1},    {0}};
    const Report *summary = report->summary, *part;
    const char *event = report_cell(summary, 0, "positive").text;
    HTML_PRINT(page, "<p>This rests on %.0f rows whose true answer is known", cell_at(summary, 0, "judged_rows"));
    if (!isnan(cell_at(summary, 0, "groups")))
        HTML_PRINT(page, ", from %.0f groups", cell_at(summary, 0, "groups"));
    html_put(page, event ? ". The <em>event</em> is &lsquo;" : "");
    html_text(page, event, SIZE_MAX);
    html_put(page, event ? "&rsquo;.</p>\n" : ".</p>\n");
    put_figures(page, report);
    if ((part = report_part(report, "calibration")))
        put_calibration(page, report, part);
    if ((part = report_part(report, "roc"))) {
        html_section(page, "Events found against false alarms",
                     "A lower threshold finds more events, and raises more false alarms. The nearer this ROC curve is "
                     "to the top left, the better. The dashed line is a guess.");
        plot_curve(page, part,
                   (Curve){"false_alarms", "sensitivity", "False alarms, % of the other rows", "Events found, %"});
    }
    if ((part = report_part(report, "net_benefit")))
        put_net_benefit(page, part);
    if ((part = report_part(report, "by")))
        put_by_group(page, report, part);
    if ((part = report_part(report, "thresholds"))) {
        html_section(page, "Choosing a threshold",
                     "A row is flagged if its score reaches the threshold. Sensitivity is the events that are flagged, "
                     "specificity the other rows that are not, and precision the flagged rows that are events.");
        html_table(page, part, THRESHOLDS);
    }
    if ((part = report_part(report, "confusion")))
        put_confusion(page, part);
}

/* It has the same figures for each model in turn. */
static void put_side_by_side(const Page *page, const Report *report) {
    size_t n_figures = report->n_rows / (size_t)cell_at(report->summary, 0, "models"), lead = 0;
    while (strcmp(report_cell(report, lead, "name").text, report_cell(report->summary, 0, "metric").text) != 0)
        lead++;
    HTML_PRINT(page, "<p>Each model was judged on the same %.0f rows.</p>\n",
               cell_at(report->summary, 0, "judged_rows"));
    html_section(page, "Beside the first model",
                 "The dashed line is the first model. Each bar holds the true difference 19 times in 20.");
    plot_ranges(page, report,
                (Ranges){"model", "difference", "difference_low", "difference_high", NULL,
                         figure_in(report, lead)->title, 0, lead, n_figures});
    for (size_t i = 0; i < n_figures; i++) {
        const Figure *figure = figure_in(report, i);
        const PageColumn columns[] = {{"model", "Model"},
                                      {"value", "Value", figure->decimals},
                                      {"low", "From", figure->decimals},
                                      {"high", "To", figure->decimals},
                                      {"difference", "Less the first", figure->decimals},
                                      {"difference_low", "From", figure->decimals},
                                      {"difference_high", "To", figure->decimals},
                                      {0}};
        html_section(page, figure->title, figure->meaning);
        html_rows(page, report, columns, i, n_figures);
    }
}

/* ---- compare and check ---- */

static void put_comparison(const Page *page, const Report *report) {
    static const PageColumn COLUMNS[] = {
        {"name", "Model"},     {"accuracy", "Accuracy, %", 1}, {"balanced", "Balanced, %", 1}, {"auc", "AUC", 3},
        {"skill", "Skill", 1}, {"rmse", "RMSE", -3},           {"mae", "Mean error", -3},      {"r2", "R\u00b2", 3},
        {"gain", "Gain", 1},   {"gain_low", "From", 1},        {"gain_high", "To", 1},         {0}};
    const Report *summary = report->summary;
    const char *metric = report_cell(summary, 0, "metric").text;
    HTML_PRINT(page, "<p>Each model learnt from up to %.0f new rows, and was judged on %s that it had not seen.</p>\n",
               cell_at(summary, 0, "training_rows"),
               cell_at(summary, 0, "test_rows") > 0 ? "test rows" : "those of them");
    html_section(
        page, "Gain over the new rows alone",
        "<em>auto</em> is the update. <em>target alone</em> learnt from the new rows only, and is the dashed line. "
        "Other short names are published "
        "methods, and the last lines are the earlier models, unchanged. Each bar holds the true gain 19 times in 20.");
    const char *title = strcmp(metric, "skill") == 0      ? "Points of skill"
                        : strcmp(metric, "r2") == 0       ? "Points of R\u00b2"
                        : strcmp(metric, "balanced") == 0 ? "Points of balanced accuracy"
                                                          : "Points of accuracy";
    plot_ranges(page, report, (Ranges){"name", "gain", "gain_low", "gain_high", NULL, title, 0, 1, 1});
    html_section(
        page, "The figures",
        strcmp(metric, "skill") == 0
            ? "Skill judges the probabilities. It is 0 for knowing only how common each class is, and 100 for no error."
            : "The first line is what a guess achieves.");
    html_table(page, report, COLUMNS);
}

static void put_check(const Page *page, const Report *report) {
    static const PageColumn COLUMNS[] = {{"column", "Column"},
                                         {"shift", "Rows that shifted, %", 0},
                                         {"mean_before", "Mean in training", -4},
                                         {"mean", "Mean now", -4},
                                         {0}};
    const Report *summary = report->summary;
    HTML_PRINT(page, "<p>%.0f rows were judged. No true answers were needed.</p>\n",
               cell_at(summary, 0, "judged_rows"));
    if (report_cell(summary, 0, "expectation").text) {
        html_section(page, "What to expect", "");
        html_put(page, "<p>");
        html_text(page, report_cell(summary, 0, "expectation").text, SIZE_MAX);
        html_put(page, "</p>\n");
    }
    if (report->n_rows == 0)
        return;
    html_section(page, "The columns that moved most",
                 "A bar is the share of rows that would have to change for the column to look as it did. A grey one "
                 "may be chance.");
    plot_ranges(page, report, (Ranges){"column", "shift", NULL, NULL, "moved", "Rows that shifted, %", NAN, 0, 1});
    html_table(page, report, COLUMNS);
}

bool write_page(Run *run, const Report *report, const char *subject, Output *output) {
    static const struct {
        const char *report, *title;
        void (*put)(const Page *page, const Report *report);
    } KINDS[] = {{"assess", "How good is this model?", put_assessment},
                 {"side_by_side", "Which model is better?", put_side_by_side},
                 {"compare", "Did the update help?", put_comparison},
                 {"check", "Does the model still fit the data?", put_check},
                 {"explain", "What has the model learnt?", put_effects}};
    const char *kind = report->summary ? report_cell(report->summary, 0, "report").text : NULL;
    Page page = {run, output};
    for (size_t i = 0; kind && i < sizeof KINDS / sizeof *KINDS; i++) {
        if (strcmp(kind, KINDS[i].report) == 0) {
            html_begin(&page, KINDS[i].title, subject, report_cell(report->summary, 0, "verdict").text);
            KINDS[i].put(&page, report);
            html_end(&page);
            return run_ok(run);
        }
    }
    return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "only what assess, compare, check and effects give can become a page");
}
