#include "commands/commands.h"
#include "commands/report.h"
#include "input/data.h"

#include <math.h>
#include <string.h>

enum { MOST_SHOWN = 8 };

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
    print_wrapped(0, 0, summary_text(table, "verdict"));
}

static bool run(Console *console) {
    const char **files = console->files;
    DataFile file = {0};
    accgen_model *model = NULL;
    accgen_dataset *data = NULL;
    accgen_table *table = NULL;
    console->result_on_stdout = true;
    bool ok = spares_input(NULL, files[0]) && spares_input(NULL, files[1]) &&
              data_open_for(&file, console, files[0], files[1], &model) && data_read(&file, true, &data);
    console->shows_bar = true;
    ok = ok && succeeded(console, accgen_check(model, data, console->options, &table, &console->error)) &&
         print_report(console, table, print_check);
    accgen_table_free(table);
    accgen_dataset_free(data);
    data_close(&file);
    accgen_model_free(model);
    return ok;
}

static const Flag FLAGS[] = {JSON_FLAG,
                             {"-q", .help = "Prints no progress.", take_quiet},
                             {"--threads", "N", "threads"},
                             {"--seed", "N", "seed"},
                             {0}};
static const FlagGroup GROUPS[] = {{"The report", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "DATA MODEL\n\nSays whether DATA has drifted from the rows that MODEL was trained on, and "
                            "where.\nIt needs no labels.";
const Command CHECK = {"check", "test whether new rows have drifted from a model's", USAGE, GROUPS, 2, 2, run};
