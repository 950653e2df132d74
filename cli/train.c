#include "commands.h"
#include "tally.h"
#include "train_flags.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void usage(void) {
    puts("Usage: accgen train [options] DATA [MODEL]\n\n"
         "Trains a classifier on DATA: a table, or a file in LIBSVM's format. MODEL\n"
         "defaults to DATA's name with .model added, in the current folder. '-' is\n"
         "standard input or output.\n");
    print_training_flags();
}

static bool cross_validate(Training *training) {
    Console *console = &training->console;
    size_t rows = accgen_dataset_rows(training->data);
    double *labels = calloc(rows + 1, sizeof *labels);
    console->hides_notes = true;
    bool ok = labels
                  ? succeeded(console, accgen_cross_validate(training->data, training->sources, (size_t)training->folds,
                                                             console->options, labels, &console->error))
                  : complain("out of memory");
    Tally tally = {0};
    ok = ok && tally_add(&tally, training->data, labels, training->is_table);
    if (ok) {
        printf("Cross Validation Accuracy = %g%%\n", 100.0 * (double)tally.right / (double)rows);
        console->quiet = false;
        tally_log_classes(&tally, console);
    }
    tally_free(&tally);
    free(labels);
    return ok;
}

static void print_sources_like(const accgen_table *table, size_t first, FILE *out) {
    enum { MOST_NAMED = 4 };
    const char *outcome = accgen_table_text(table, first, "outcome");
    size_t count = 0;
    fputs(accgen_table_number(table, first, "used") > 0 ? "  used" : "  skipped", out);
    for (size_t row = first; row < accgen_table_rows(table); row++)
        if (strcmp(accgen_table_text(table, row, "outcome"), outcome) == 0 && count++ < MOST_NAMED)
            fprintf(out, "%s %s", count > 1 ? "," : "", accgen_table_text(table, row, "source"));
    if (count > MOST_NAMED)
        fprintf(out, " and %zu more", count - MOST_NAMED);
    fprintf(out, ": %s\n", accgen_table_text(table, first, "reason"));
}

/* A line for each outcome, even under -q: a model that used no source is not what the user asked for. */
static bool print_verdicts(Console *console, const accgen_model *model) {
    accgen_table *table;
    if (!succeeded(console, accgen_explain(model, &table, &console->error)))
        return false;
    FILE *out = console->quiet || console->result_on_stdout ? stderr : stdout;
    if (accgen_table_rows(table) > 0)
        fprintf(out, "Sources used: %.0f of %zu\n", accgen_table_number(accgen_table_summary(table), 0, "sources_used"),
                accgen_table_rows(table));
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        size_t first = 0;
        while (strcmp(accgen_table_text(table, first, "outcome"), accgen_table_text(table, row, "outcome")) != 0)
            first++;
        if (first == row)
            print_sources_like(table, row, out);
    }
    accgen_table_free(table);
    return true;
}

static bool train_and_save(Training *training, const char *path) {
    Console *console = &training->console;
    accgen_model *model = NULL;
    bool ok =
        succeeded(console, accgen_train(training->data, training->sources, console->options, &model, &console->error));
    console->shows_bar = false;
    console_release_warnings(console);
    if (ok && accgen_model_save(model, path, console->options, &console->error) != ACCGEN_OK)
        ok = !signals_came() && complain("can't save model to file %s: %s", path, console->error.message);
    ok = ok && print_verdicts(console, model);
    accgen_model_free(model);
    return ok;
}

static bool run(Training *training, const char *data_path, const char *model_path) {
    if (training->test_path || training->json)
        return complain("--test and --json are flags of 'accgen compare'");
    if (!training->console.quiet)
        console_hold_warnings(&training->console);
    if (training->folds) {
        if (!training_spares_inputs(training, NULL, data_path))
            return false;
        if (model_path)
            fprintf(stderr, "WARNING: -v writes no model, so %s is not written\n", model_path);
        return training_load(training, data_path) && cross_validate(training);
    }
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, strcmp(data_path, "-") == 0 ? "%s" : "%s.model", base_name(data_path));
    model_path = model_path ? model_path : usual;
    training->console.result_on_stdout = is_standard_output(model_path);
    return training_spares_inputs(training, model_path, data_path) && can_write(model_path, "model") &&
           training_load(training, data_path) && train_and_save(training, model_path);
}

int train_command(int argc, char **argv) {
    Training training;
    int code;
    if (training_open(&training, (Syntax){argc, argv, .least_files = 1, .most_files = 2, .usage = usage}, &code))
        code = !run(&training, argv[optind], argv[optind + 1]);
    training_close(&training);
    return code;
}
