#include "commands/commands.h"
#include "commands/report.h"
#include "commands/train_flags.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool cross_validate(Console *console, const TrainInputs *inputs) {
    accgen_error *error = &console->error;
    double *labels = calloc(accgen_dataset_rows(inputs->data) + 1, sizeof *labels);
    accgen_scores *scores = NULL;
    accgen_table *table = NULL;
    console->hides_notes = true;
    bool ok = (labels || complain("out of memory")) &&
              succeeded(console, accgen_cross_validate(inputs->data, inputs->sources, (size_t)inputs->folds,
                                                       console->options, labels, error)) &&
              succeeded(console, accgen_scores_new(&scores, error)) &&
              succeeded(console, accgen_scores_add(scores, inputs->data, labels, error)) &&
              succeeded(console, accgen_scores_report(scores, &table, error));
    if (ok)
        printf("Cross Validation Accuracy = %g%%\n", summary_number(table, "accuracy"));
    console->quiet = false;
    if (ok && inputs->is_table)
        log_class_scores(console, table);
    accgen_table_free(table);
    accgen_scores_free(scores);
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
        fprintf(out, "Sources used: %.0f of %zu\n", summary_number(table, "sources_used"), accgen_table_rows(table));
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

static bool train_and_save(Console *console, const TrainInputs *inputs, const char *path) {
    accgen_model *model = NULL;
    bool ok =
        succeeded(console, accgen_train(inputs->data, inputs->sources, console->options, &model, &console->error));
    console->shows_bar = false;
    console_release_warnings(console);
    if (ok && accgen_model_save(model, path, console->options, &console->error) != ACCGEN_OK)
        ok = !signals_came() && complain("can't save model to file %s: %s", path, console->error.message);
    ok = ok && print_verdicts(console, model);
    accgen_model_free(model);
    return ok;
}

static bool run(Console *console) {
    const char *data_path = console->files[0], *model_path = console->files[1];
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, strcmp(data_path, "-") == 0 ? "%s" : "%s.model", base_name(data_path));
    const char *output = flag_given(console, "-v") ? NULL : model_path ? model_path : usual;
    TrainInputs inputs = {0};
    if (!train_inputs_check(console, output, &inputs) || (output && !can_write(output, "model")))
        return false;
    if (!output && model_path)
        fprintf(stderr, "WARNING: -v writes no model, so %s is not written\n", model_path);
    if (!console->quiet)
        console_hold_warnings(console);
    console->result_on_stdout = output && is_standard_output(output);
    bool ok = train_inputs_load(console, accgen_sheet_with_sources, &inputs) &&
              (output ? train_and_save(console, &inputs, output) : cross_validate(console, &inputs));
    train_inputs_free(&inputs);
    return ok;
}

static const char USAGE[] =
    "DATA [MODEL]\n\nTrains a classifier on DATA: a table, or a file in LIBSVM's format. MODEL\n"
    "defaults to DATA's name with .model added, in the current folder. '-' is\nstandard input or output.";
const Command TRAIN = {"train", "train a model, alone or from earlier models", USAGE, TRAINING_GROUPS + 1, 1, 2, run};
