#include "commands/commands.h"
#include "commands/report.h"
#include "commands/train_flags.h"
#include "input/models.h"
#include "input/scores.h"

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
    if (!isnan(summary_number(table, "mean_prediction")))
        printf("The mean prediction is %g.\n", summary_number(table, "mean_prediction"));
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

static bool check(Console *console, const ModelRows *rows, const accgen_dataset *reference) {
    accgen_table *table = NULL;
    console->shows_bar = true;
    bool ok = succeeded(
        console, accgen_check_against(rows->model, reference, rows->data, console->options, &table, &console->error));
    if (ok && flag_given(console, "--fail") && isnan(summary_number(table, "drifted")))
        ok = complain("--fail needs a test for drift, and the model keeps nothing of its rows; give --reference");
    ok = ok && print_report(console, table, print_check);
    console->exit_code =
        ok && flag_given(console, "--fail") && summary_number(table, "drifted") > 0 ? DRIFT_EXIT_CODE : 0;
    accgen_table_free(table);
    return ok;
}

static bool run(Console *console) {
    const char *model = console->files[1], *reference = flag_value(console, "--reference"),
               *scores = scores_flag(console, 0);
    bool has_scores_file = flag_given(console, "--scores-file");
    if (model ? scores != NULL : !scores && !has_scores_file && !reference)
        return complain("give one of MODEL and --scores, or --reference");
    if (reference && has_scores_file)
        return complain("--scores-file has no scores for the reference; put them in columns of both files");
    ModelRows rows = {0}, earlier = {0};
    console->result_on_stdout = true;
    bool ok = spares_inputs(console, flag_value(console, "--html")) && spares_input(NULL, model) &&
              check_page(console) && model_rows_read(console, console->files[0], model, scores, &rows) &&
              (!reference || model_rows_read(console, reference, model, NULL, &earlier)) &&
              check(console, &rows, earlier.data);
    model_rows_free(&earlier);
    model_rows_free(&rows);
    return ok;
}

static const Flag FLAGS[] = {
    JSON_FLAG,
    HTML_FLAG,
    {"--reference", "FILE", .help = "Earlier rows to compare with, for a model that keeps nothing of its own."},
    SCORES_FLAG,
    SCORES_FILE_FLAG,
    VALUES_FLAG,
    {"--fail", .help = "Exits with the code 2 if the data has drifted."},
    {"-q", .help = "Prints no progress.", take_quiet},
    {"--threads", "N", "threads"},
    {"--seed", "N", "seed"},
    {0}};
static const FlagGroup GROUPS[] = {{"The report", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] =
    "DATA [MODEL]\n\nSays whether DATA has drifted from the rows that MODEL was trained on, and "
    "where.\nIt needs no labels.";
const Command CHECK = {"check", "test whether new rows have drifted from a model's", USAGE, GROUPS, 1, 2, run};
