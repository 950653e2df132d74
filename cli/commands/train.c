#include "commands/commands.h"
#include "commands/new_model.h"
#include "commands/report.h"
#include "commands/train_flags.h"

static bool cross_validate(Console *console, const TrainInputs *inputs) {
    accgen_table *table = NULL;
    console->hides_notes = true;
    bool ok = succeeded(console, accgen_cross_validate_scores(inputs->data, inputs->sources.all, (size_t)inputs->folds,
                                                              console->options, &table, &console->error));
    console->quiet = false;
    if (ok && trains_regression(console)) {
        log_errors(console, table, "Cross Validation ", "", inputs->is_table);
    } else if (ok && summary_number(table, "labelled") > 0) {
        printf("Cross Validation Accuracy = %g%%\n", summary_number(table, "accuracy"));
        log_further_scores(console, table, inputs->is_table);
        if (inputs->is_table && accgen_table_rows(table) > 0)
            log_recalls(console, table);
    } else if (ok) {
        ok = complain("cross-validation needs labels to judge by: 1, and -1 for an outlier");
    }
    accgen_table_free(table);
    return ok;
}

static bool train_and_save(Console *console, const TrainInputs *inputs, const char *path) {
    accgen_model *model = NULL;
    bool ok =
        succeeded(console, accgen_train(inputs->data, inputs->sources.all, console->options, &model, &console->error));
    if (ok)
        log_noise(console, model, " ");
    ok = ok && save_new_model(console, model, path);
    accgen_model_free(model);
    return ok;
}

static bool run(Console *console) {
    ModelPath path = model_path(console);
    const char *output = flag_given(console, "-v") ? NULL : path.text;
    TrainInputs inputs = {0};
    if (!train_inputs_check(console, output, &inputs) || (output && !can_write(output, "model")))
        return false;
    if (!output && console->files[1])
        fprintf(stderr, "WARNING: -v writes no model, so %s is not written\n", path.text);
    if (!console->quiet)
        console_hold_warnings(console);
    console->result_on_stdout = output && is_standard_output(output);
    bool ok = train_inputs_load(console, accgen_sheet_with_sources, &inputs) &&
              (output ? train_and_save(console, &inputs, output) : cross_validate(console, &inputs));
    train_inputs_free(&inputs);
    return ok;
}

static const char USAGE[] =
    "DATA [MODEL]\n\nTrains a model on DATA: a table, or a file in LIBSVM's format. MODEL\n"
    "defaults to DATA's name with .model added, in the current folder. '-' is\nstandard input or output.";
const Command TRAIN = {"train", "train a model, alone or from earlier models", USAGE, TRAINING_GROUPS + 1, 1, 2, run};
