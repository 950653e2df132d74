#include "commands/commands.h"
#include "commands/report.h"
#include "input/data.h"

#include <math.h>
#include <string.h>

enum { MOST_SHOWN_CLASSES = 8, CLASS_WIDTH = 8 };

static void print_figures(const accgen_table *table) {
    static const Figure FIGURES[] = {
        {"value", "value", 9, 3, false}, {"low", "from", 9, 3, false}, {"high", "to", 9, 3, false}, {0}};
    const Layout layout = {"name", FIGURES};
    print_headings(table, &layout);
    for (size_t row = 0; row < accgen_table_rows(table); row++)
        if (!isnan(accgen_table_number(table, row, "value")))
            print_row(table, row, &layout);
}

/* With many classes, only each one's recall fits the page. */
static void print_confusion(const accgen_table *confusion) {
    Figure figures[MOST_SHOWN_CLASSES + 2] = {0};
    size_t count = accgen_table_rows(confusion) < MOST_SHOWN_CLASSES ? accgen_table_rows(confusion) : 0;
    for (size_t c = 0; c < count; c++) {
        const char *column = accgen_table_column(confusion, c + 1), *label = accgen_table_text(confusion, c, "class");
        figures[c] = (Figure){column, label, strlen(label) > CLASS_WIDTH ? (int)strlen(label) : CLASS_WIDTH};
    }
    figures[count] = (Figure){"recall", "recall %", CLASS_WIDTH, 1};
    const Layout layout = {"class", figures};
    puts(count ? "\nThe rows of each true class, by the model's answer:" : "");
    print_headings(confusion, &layout);
    for (size_t row = 0; row < accgen_table_rows(confusion); row++)
        print_row(confusion, row, &layout);
}

static void print_thresholds(const accgen_table *thresholds, const char *event) {
    printf("\nIn percent, if a row is taken for '%s' from a threshold on:\nthreshold sensitivity specificity   "
           "precision\n",
           event);
    for (size_t row = 0; row < accgen_table_rows(thresholds); row++) {
        printf("%9.2f", accgen_table_number(thresholds, row, "threshold"));
        for (const char *const *column = (const char *[]){"sensitivity", "specificity", "precision", NULL}; *column;
             column++) {
            double number = accgen_table_number(thresholds, row, *column);
            printf(isnan(number) ? "           -" : " %11.1f", number);
        }
        putchar('\n');
    }
}

static void print_by(const accgen_table *table, const accgen_table *by) {
    static const Figure FIGURES[] = {{"rows", "rows", 8, 0, false},
                                     {"value", "value", 9, 3, false},
                                     {"low", "from", 9, 3, false},
                                     {"high", "to", 9, 3, false},
                                     {0}};
    const Layout layout = {"by", FIGURES};
    for (size_t figure = 0, count = accgen_table_rows(table); figure < count; figure++) {
        if (isnan(accgen_table_number(table, figure, "value")))
            continue;
        printf("\n%s:\n", accgen_table_text(table, figure, "name"));
        print_headings(by, &layout);
        for (size_t row = figure; row < accgen_table_rows(by); row += count)
            print_row(by, row, &layout);
    }
}

static void print_assessment(const accgen_table *table) {
    const accgen_table *part;
    printf("%.0f labelled rows. A figure has a 95%% interval unless the rows are too few.\n\n",
           summary_number(table, "judged_rows"));
    print_figures(table);
    if ((part = part_named(table, "confusion")))
        print_confusion(part);
    if ((part = part_named(table, "thresholds")))
        print_thresholds(part, summary_text(table, "positive"));
    if ((part = part_named(table, "by")))
        print_by(table, part);
    putchar('\n');
    print_wrapped(0, 0, summary_text(table, "verdict"));
}

static bool run(Console *console) {
    return report_on_model(console, accgen_assess, print_assessment, NULL);
}

static const Flag FLAGS[] = {JSON_FLAG,
                             HTML_FLAG,
                             {"--by", "COLUMN", "by", .needs_table = true},
                             {"--group", "COLUMN", "group", .needs_table = true},
                             {"--confidence", "P",
                              .help = "Also says how often the ranges, or the possible labels, hold the truth.",
                              .option = "confidence"},
                             {"--positive", "LABEL", "positive"},
                             {"--threshold", "P", "threshold"},
                             {"-q", .help = "Prints no progress.", take_quiet},
                             {"--threads", "N", "threads"},
                             {0}};
static const FlagGroup GROUPS[] = {{"The report", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "DATA MODEL\n\nSays how good MODEL is on the labelled rows of DATA, with 95% intervals.";
const Command ASSESS = {"assess", "measure how good a model is on labelled rows", USAGE, GROUPS, 2, 2, run};
