#include "commands/commands.h"
#include "commands/report.h"
#include "input/models.h"

#include "base/outputs.h"

#include <string.h>

static bool write_header(Console *console, const accgen_model *model, accgen_type type) {
    size_t flash, ram;
    if (!succeeded(console, accgen_export_c(model, console->files[1], flag_value(console, "--name"), type,
                                            console->options, NULL, &console->error)) ||
        !succeeded(console, accgen_export_c_memory(model, type, &flash, &ram, &console->error)))
        return false;
    console_log(console, "Its %zu vectors need %zu bytes of flash, beside a few KB of code, and %zu bytes of RAM.",
                accgen_model_vectors(model), flash, ram);
    return true;
}

static bool write_onnx(Console *console, const accgen_model *model, accgen_type type) {
    size_t size;
    if (!succeeded(console,
                   accgen_export_onnx(model, console->files[1], type, console->options, &size, &console->error)))
        return false;
    console_log(console, "Wrote %zu bytes, for %zu vectors.", size, accgen_model_vectors(model));
    return true;
}

static bool log_rows(Console *console, const accgen_model *model) {
    accgen_table *table;
    if (!succeeded(console, accgen_explain(model, &table, &console->error)))
        return false;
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

    console->result_on_stdout = is_standard_output(path);
    bool ok = spares_input(path, console->files[0]) && model_open(console, console->files[0], &model) &&
              (is_c ? write_header : write_onnx)(console, model, type) && log_rows(console, model);
    accgen_model_free(model);
    return ok;
}

static const Flag FLAGS[] = {{"--to", "FORM", .help = "onnx, or c for one C99 header that needs only libm."},
                             {"--name", "NAME", .help = "What the header's names start with. Default: model."},
                             {"--float32", .help = "Stores and computes in floats, and takes them as input."},
                             {"--confidence", "P", "confidence"},
                             {"-q", .help = "Prints no size.", take_quiet},
                             {"--threads", "N", "threads"},
                             {0}};
static const FlagGroup GROUPS[] = {{"The output", FLAGS}, {0}};
static const char USAGE[] =
    "--to FORM MODEL OUTPUT\n\nWrites MODEL in a form that runs without accgen, with its scaling "
    "and missing\nvalues inside.";

const Command EXPORT = {"export", "write a model as ONNX or as a C header", USAGE, GROUPS, 2, 2, run};
