#include "page/effects_page.h"

#include "page/plots.h"

#include <math.h>

static void put_slopes(const Page *page, const Report *report, const Report *effects) {
    static const PageColumn COLUMNS[] = {{"column", "Column"},
                                         {"share", "Share, %", 1},
                                         {"class", "Class"},
                                         {"per", "Per", -3},
                                         {"odds_ratio", "Odds ratio", -3},
                                         {"slope", "Slope", -3},
                                         {"low", "From", -3},
                                         {"high", "To", -3},
                                         {"old_odds_ratio", "In the old model", -3},
                                         {"old_slope", "In the old model", -3},
                                         {0}};
    html_section(
        page, "The figures",
        cell_at(report->summary, 0, "classes") == 2
            ? "An odds ratio is what a step in the column multiplies the odds of the class by. Only a column whose "
              "effect is nearly straight has one. Its range holds the true ratio about 19 times in 20."
            : "A slope is what a step in the column adds to the answer. Only a column whose effect is nearly "
              "straight has one.");
    html_table(page, effects, COLUMNS);
}

/* The points of a column of numbers end in its gap, if it has one. */
static void put_curve(const Page *page, const Report *effects, size_t row, const Report *curves, size_t first) {
    size_t count = (size_t)cell_at(effects, row, "points");
    const char *label = report_cell(effects, row, "class").text;
    html_put(page, "<figure><figcaption><b>");
    html_text(page, report_cell(effects, row, "column").text, SIZE_MAX);
    html_put(page, label ? "</b>, for " : "</b>");
    html_text(page, label, SIZE_MAX);
    html_put(page, "</figcaption>\n");
    Series series = {"value", "effect", "old_effect", "",  label ? "Log odds" : "Added to the answer",
                     first,   count,    NAN,          true};
    if (report_cell(curves, first, "category").text) {
        series.x = "category";
        plot_categories(page, curves, series);
    } else {
        plot_lines(page, curves, series);
        if (report_cell(curves, first + count - 1, "category").text)
            HTML_PRINT(page, "<p class=\"note\">A gap adds %.3g.</p>\n", cell_at(curves, first + count - 1, "effect"));
    }
    html_put(page, "</figure>\n");
}

void put_effects(const Page *page, const Report *report) {
    const Report *effects = report_part(report, "effects"), *curves = report_part(report, "curves");
    for (const char *const *name = (const char *[]){"changes", "caution", NULL}; *name; name++) {
        if (report_cell(report->summary, 0, *name).text) {
            html_put(page, "<p>");
            html_text(page, report_cell(report->summary, 0, *name).text, SIZE_MAX);
            html_put(page, "</p>\n");
        }
    }
    html_section(page, "Each column's share",
                 "How far the column moves an answer on average, as a part of all the columns' moves. "
                 "This shows what the model does, and not what causes what.");
    plot_ranges(page, effects, (Ranges){"column", "share", NULL, NULL, NULL, "Share, %", NAN, 0, 1});
    put_slopes(page, report, effects);
    html_section(
        page, "Each column's effect",
        isnan(cell_at(curves, 0, "old_effect"))
            ? "How far the mean answer moves if that column alone is set. Each plot has its own scale."
            : "How far the mean answer moves if that column alone is set. Blue is this model, and orange the old "
              "one. Each plot has its own scale.");
    for (size_t row = 0, first = 0; row < effects->n_rows; first += (size_t)cell_at(effects, row++, "points"))
        if (cell_at(effects, row, "points") > 1)
            put_curve(page, effects, row, curves, first);
}
