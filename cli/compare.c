#include "commands.h"
#include "report.h"
#include "train_flags.h"

#include <string.h>

static void usage(void) {
    puts("Usage: accgen compare [options] --from PATH DATA\n\n"
         "Measures every method, the data alone and each source alone by repeated\n"
         "cross-validation, and says whether transfer helps. Whichever of C and gamma is\n"
         "not given is tuned inside each fold.\n");
    print_flag("--test FILE", "Trains on all of DATA and measures on FILE instead.");
    print_flag("--json", "Prints the same as one JSON object.");
    print_option("--set repeats=N", "repeats");
    putchar('\n');
    print_training_flags();
}

static void print_protocol(const accgen_table *summary) {
    double folds = accgen_table_number(summary, 0, "folds");
    if (folds > 0)
        printf("%.0f rows, in %.0f folds, %.0f times over.\n", accgen_table_number(summary, 0, "training_rows"), folds,
               accgen_table_number(summary, 0, "repeats"));
    else
        printf("%.0f rows to train, and %.0f to test.\n", accgen_table_number(summary, 0, "training_rows"),
               accgen_table_number(summary, 0, "test_rows"));
    printf("The gain is in points of %saccuracy over the tuned target alone.\n\n",
           strcmp(accgen_table_text(summary, 0, "metric"), "balanced") == 0 ? "balanced " : "");
}

static void print_comparison(const accgen_table *table) {
    static const Figure FIGURES[] = {{"accuracy", "accuracy", 9, 1, false},
                                     {"balanced", "balanced", 9, 1, false},
                                     {"gain", "gain", 6, 1, true},
                                     {"standard_error", "s.e.", 5, 1, false},
                                     {"iterations", "iterations", 11, 0, false},
                                     {"seconds", "seconds", 8, 3, false},
                                     {0}};
    const Layout layout = {"name", FIGURES};
    print_protocol(accgen_table_summary(table));
    print_headings(table, &layout);
    bool among_sources = false;
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        if (!among_sources && (among_sources = strcmp(accgen_table_text(table, row, "kind"), "source") == 0))
            puts("\neach source, unchanged:");
        const char *skipped = accgen_table_text(table, row, "skipped");
        if (skipped)
            print_wrapped(printf("%s is skipped:", accgen_table_text(table, row, "name")), 4, skipped);
        else
            print_row(table, row, &layout);
    }
    putchar('\n');
    print_wrapped(0, 0, accgen_table_text(accgen_table_summary(table), 0, "verdict"));
}

static bool read_test_rows(Training *training, accgen_dataset **test) {
    DataFile file;
    bool ok = data_open(&file, &training->console, training->test_path) &&
              (file.is_table == training->is_table || complain("DATA and --test must both be tables, or neither"));
    if (ok && file.is_table)
        accgen_sheet_like_dataset(file.sheet, training->data);
    ok = ok && data_read(&file, true, test);
    data_close(&file);
    return ok;
}

static bool run(Training *training, const char *data_path) {
    Console *console = &training->console;
    accgen_dataset *test = NULL;
    accgen_table *table = NULL;
    training->is_comparing = true;
    console->result_on_stdout = console->hides_pairs = true;
    if (training->test_path && training->folds)
        return complain("give either --test or -v, not both");
    bool ok = training_spares_inputs(training, NULL, data_path) && training_load(training, data_path) &&
              (!training->test_path || read_test_rows(training, &test)) &&
              succeeded(console, accgen_compare(training->data, training->sources, test, (size_t)training->folds,
                                                console->options, &table, &console->error));
    if (ok && training->json)
        ok = print_json(table);
    else if (ok)
        print_comparison(table);
    accgen_table_free(table);
    accgen_dataset_free(test);
    return ok;
}

int compare_command(int argc, char **argv) {
    Training training;
    int code;
    if (training_open(&training, (Syntax){argc, argv, .least_files = 1, .most_files = 1, .usage = usage}, &code))
        code = !run(&training, argv[optind]);
    training_close(&training);
    return code;
}
