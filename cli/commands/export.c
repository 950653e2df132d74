#include "commands/commands.h"
#include "commands/report.h"

#include "base/outputs.h"

#include <string.h>

static bool log_result(Console *console, const accgen_model *model, size_t size) {
    accgen_table *table;
    if (!succeeded(console, accgen_explain(model, &table, &console->error)))
        return false;
    console_log(console, "Wrote %zu bytes, for %zu vectors.", size, accgen_model_vectors(model));
    if (summary_number(table, "raw_rows") > 0 && strcmp(summary_text(table, "kernel"), "linear") != 0)
        console_log(console, "The file holds training rows, as the model does.");
    accgen_table_free(table);
    return true;
}

static bool run(Console *console) {
    const char *form = flag_value(console, "--to"), *name = flag_value(console, "--name"), *path = console->files[1];
    bool is_c = form && strcmp(form, "c") == 0;
    if (!is_c && (!form || strcmp(form, "onnx") != 0))
        return complain("give --to onnx or --to c");
    if (name && !is_c)
        return complain("--name is for --to c");
    accgen_type type = flag_given(console, "--float32") ? ACCGEN_FLOAT32 : ACCGEN_FLOAT64;
    accgen_model *model = NULL;
    size_t size = 0;
    console->result_on_stdout = is_standard_output(path);
    bool ok =
        spares_input(path, console->files[0]) &&
        succeeded(console, accgen_model_load(console->files[0], console->options, &model, &console->error)) &&
        succeeded(console, is_c ? accgen_export_c(model, path, name, type, console->options, &size, &console->error)
                                : accgen_export_onnx(model, path, type, console->options, &size, &console->error)) &&
        log_result(console, model, size);
    accgen_model_free(model);
    return ok;
}

static const Flag FLAGS[] = {{"--to", "FORM", .help = "onnx, or c for one C99 header that needs only libm."},
                             {"--name", "NAME", .help = "What the header's names start with. Default: model."},
                             {"--float32", .help = "Stores and computes in floats, and takes them as input."},
                             {"-q", .help = "Prints no size.", take_quiet},
                             {"--threads", "N", "threads"},
                             {0}};
static const FlagGroup GROUPS[] = {{"The output", FLAGS}, {0}};
static const char USAGE[] =
    "--to FORM MODEL OUTPUT\n\nWrites MODEL in a form that runs without accgen, with its scaling "
    "and missing\nvalues inside.";

const Command EXPORT = {"export", "write a model as ONNX or as a C header", USAGE, GROUPS, 2, 2, run};
