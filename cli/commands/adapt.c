#include "commands/commands.h"
#include "commands/new_model.h"
#include "commands/train_flags.h"
#include "commands/unlabelled.h"

#include "base/outputs.h"

static bool run(Console *console) {
    ModelPath path = model_path(console);
    if (!spares_inputs(console, path.text) || !can_write(path.text, "model"))
        return false;
    console->result_on_stdout = is_standard_output(path.text);
    console->hides_pairs = true;
    UnlabelledInputs inputs = {0};
    accgen_model *model = NULL;
    bool ok = unlabelled_inputs_load(console, &inputs) &&
              succeeded(console, accgen_adapt(inputs.data, inputs.sources.all, inputs.labelled, console->options,
                                              &model, &console->error)) &&
              save_new_model(console, model, path.text);
    accgen_model_free(model);
    unlabelled_inputs_free(&inputs);
    return ok;
}

static const Flag MODEL_FLAGS[] = {
    {"-c", "C", "cost", "The bound on each row's coefficient. Default: 3."},
    {"-g", "GAMMA", "gamma", "The RBF kernel's gamma. Default: 0.5 / the features' total variance."},
    {"--blend", "K", "blend"},
    {"--max-vectors", "N", "max_vectors"},
    {0}};

static const FlagGroup GROUPS[] = {{"What is known", UNLABELLED_FLAGS},
                                   {"The model", MODEL_FLAGS},
                                   {DATA_HEADING, DATA_FLAGS},
                                   {"The run", UNLABELLED_RUN_FLAGS},
                                   {0}};

static const char USAGE[] =
    "--from PATH DATA [MODEL]\n\nMakes a model for DATA from earlier models, with no labels. MODEL "
    "defaults to\nDATA's name with .model added. Labels in LIBSVM's format are ignored.";

const Command ADAPT = {"adapt", "fit earlier models to rows that have no labels", USAGE, GROUPS, 1, 2, run};
