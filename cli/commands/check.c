#include "commands/commands.h"
#include "commands/report.h"
#include "input/data.h"

#include <math.h>
#include <string.h>

enum { MOST_SHOWN = 8, DRIFT_EXIT_CODE = 2 };

static void print_check(const accgen_table *table) {
    static const Figure FIGURES[] = {{"shift", "shift %", 8, 0, false},
                                     {"mean_before", "mean before", 12, 3, false},
                                     {"mean", "mean now", 12, 3, false},
                                     {"p_value", "p", 6, 3, false},
                                     {0}};
    const Layout layout = {"column", FIGURES};
    printf("%.0f rows were judged.", summary_number(table, "judged_rows"));
    if (!isnan(summary_number(table, "far")))
        printf(" %.0f%% are far from anything that the model has seen.", summary_number(table, "far"));
    putchar('\n');
    if (!isnan(summary_number(table, "classes")))
        print_by_class(accgen_table_summary(table), 0, "predicted:", printf("Predicted, in percent:"));
    if (accgen_table_rows(table) > 0) {
        puts("\nThe columns that moved most:");
        print_headings(table, &layout);
    }
    for (size_t row = 0; row < accgen_table_rows(table) && row < MOST_SHOWN; row++)
        print_row(table, row, &layout);
    putchar('\n');
    if (summary_text(table, "expectation"))
        print_wrapped(0, 0, summary_text(table, "expectation"));
    print_wrapped(0, 0, summary_text(table, "verdict"));
}

static int exit_code(const accgen_table *table) {
    return summary_number(table, "drifted") > 0 ? DRIFT_EXIT_CODE : 0;
}

static bool run(Console *console) {
    return report_on_model(console, accgen_check, print_check, flag_given(console, "--fail") ? exit_code : NULL);
}

static const Flag FLAGS[] = {JSON_FLAG,
                             HTML_FLAG,
                             {"--fail", .help = "Exits with the code 2 if the data has drifted."},
                             {"-q", .help = "Prints no progress.", take_quiet},
                             {"--threads", "N", "threads"},
                             {"--seed", "N", "seed"},
                             {0}};
static const FlagGroup GROUPS[] = {{"The report", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "DATA MODEL\n\nSays whether DATA has drifted from the rows that MODEL was trained on, and "
                            "where.\nIt needs no labels.";
const Command CHECK = {"check", "test whether new rows have drifted from a model's", USAGE, GROUPS, 2, 2, run};
