#include "commands/commands.h"
#include "commands/report.h"
#include "commands/train_flags.h"

#include <math.h>
#include <string.h>

static void print_protocol(const accgen_table *table) {
    double folds = summary_number(table, "folds");
    if (folds > 0)
        printf("%.0f rows, in %.0f folds, %.0f times over.\n", summary_number(table, "training_rows"), folds,
               summary_number(table, "repeats"));
    else
        printf("%.0f rows to train, and %.0f to test.\n", summary_number(table, "training_rows"),
               summary_number(table, "test_rows"));
    if (strcmp(summary_text(table, "metric"), "skill") == 0)
        puts("Skill is 0 for knowing only how common each class is, and 100 for no error.");
    printf("The gain is in points of %s over the tuned target alone.\n\n", metric_words(table));
}

static void print_comparison(const accgen_table *table) {
    static const Figure FIGURES[] = {{"accuracy", "accuracy", 9, 1, false},
                                     {"balanced", "balanced", 9, 1, false},
                                     {"gain", "gain", 6, 1, true},
                                     {"standard_error", "s.e.", 5, 1, false},
                                     {"iterations", "iterations", 11, 0, false},
                                     {"seconds", "seconds", 8, 3, false},
                                     {0}};
    static const Figure WITH_PROBABILITIES[] = {
        {"accuracy", "accuracy", 9, 1, false}, {"balanced", "balanced", 9, 1, false},
        {"gain", "gain", 6, 1, true},          {"standard_error", "s.e.", 5, 1, false},
        {"auc", "AUC", 6, 3, false},           {"brier", "Brier", 6, 3, false},
        {"seconds", "seconds", 8, 3, false},   {0}};
    static const Figure WITH_SKILL[] = {{"accuracy", "accuracy", 9, 1, false}, {"auc", "AUC", 6, 3, false},
                                        {"skill", "skill", 6, 1, false},       {"gain", "gain", 6, 1, true},
                                        {"gain_low", "from", 6, 1, true},      {"gain_high", "to", 6, 1, true},
                                        {"seconds", "seconds", 8, 3, false},   {0}};
    static const Figure OF_VALUES[] = {{"rmse", "RMSE", 9, 3, false},
                                       {"mae", "MAE", 9, 3, false},
                                       {"r2", "R^2", 7, 3, false},
                                       {"gain", "gain", 6, 1, true},
                                       {"standard_error", "s.e.", 5, 1, false},
                                       {"seconds", "seconds", 8, 3, false},
                                       {0}};
    bool has_auc = false, has_values = strcmp(summary_text(table, "metric"), "r2") == 0;
    for (size_t row = 0; row < accgen_table_rows(table); row++)
        has_auc |= !isnan(accgen_table_number(table, row, "auc"));
    const Layout layout = {"name", strcmp(summary_text(table, "metric"), "skill") == 0 ? WITH_SKILL
                                   : has_values                                        ? OF_VALUES
                                   : has_auc                                           ? WITH_PROBABILITIES
                                                                                       : FIGURES};
    print_protocol(table);
    print_headings(table, &layout);
    bool among_sources = false;
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        if (!among_sources && (among_sources = strcmp(accgen_table_text(table, row, "kind"), "source") == 0))
            puts("\neach source, unchanged:");
        const char *skipped = accgen_table_text(table, row, "skipped");
        if (skipped && has_values) /* the published methods are all for classes */
            continue;
        if (skipped)
            print_wrapped(printf("%s is skipped:", accgen_table_text(table, row, "name")), 4, skipped);
        else
            print_row(table, row, &layout);
    }
    putchar('\n');
    print_wrapped(0, 0, summary_text(table, "verdict"));
}

static bool run(Console *console) {
    const char *test_path = flag_value(console, "--test");
    if (test_path && flag_given(console, "-v"))
        return complain("give either --test or -v, not both");
    TrainInputs inputs = {0};
    accgen_dataset *test = NULL;
    accgen_table *table = NULL;
    console->result_on_stdout = console->hides_pairs = true;
    bool ok = train_inputs_check(console, flag_value(console, "--html"), &inputs) && check_page(console) &&
              train_inputs_load(console, accgen_sheet_for_comparing, &inputs) &&
              (!test_path || data_read_like(console, "--test", "--test-labels", inputs.data, inputs.is_table, &test)) &&
              succeeded(console, accgen_compare(inputs.data, inputs.sources.all, test, (size_t)inputs.folds,
                                                console->options, &table, &console->error)) &&
              print_report(console, table, print_comparison);
    accgen_table_free(table);
    accgen_dataset_free(test);
    train_inputs_free(&inputs);
    return ok;
}

static const char USAGE[] =
    "--from PATH DATA\n\nMeasures every method, the data alone and each source alone by repeated\n"
    "cross-validation, and says whether transfer helps. Whichever of C and gamma is\nnot given is tuned inside each "
    "fold.";
const Command COMPARE = {"compare", "measure which method and sources help on this data", USAGE, TRAINING_GROUPS, 1, 1,
                         run};
