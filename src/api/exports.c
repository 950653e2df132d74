/* The public calls that write a model for other programs. */
#include "api/options.h"
#include "export/export.h"

static accgen_status finish(Run *run, Output *output, size_t *size) {
    if (run_ok(run) && output && output_commit(run, output) && size)
        *size = output->n_written;
    output_free(output);
    return run_end(run);
}

static Output *begin(Run *run, const accgen_model *model, const char *path, const accgen_options *options,
                     accgen_error *error) {
    return call_begin(run, options, error) && call_has(run, model, "model") && call_has(run, path, "path")
               ? output_open(run, path)
               : NULL;
}

static double confidence_asked(const accgen_options *options) {
    Settings settings = settings_of(options);
    return settings.given[OPTION_CONFIDENCE] ? settings.confidence : 0;
}

accgen_status accgen_export_onnx(const accgen_model *model, const char *path, accgen_type type,
                                 const accgen_options *options, size_t *size, accgen_error *error) {
    Run run;
    Output *output = begin(&run, model, path, options, error);
    if (output)
        export_onnx(&run, model, type == ACCGEN_FLOAT32, confidence_asked(options), output);
    return finish(&run, output, size);
}

accgen_status accgen_export_c(const accgen_model *model, const char *path, const char *name, accgen_type type,
                              const accgen_options *options, size_t *size, accgen_error *error) {
    Run run;
    Output *output = begin(&run, model, path, options, error);
    if (output)
        export_c(&run, model, name ? name : "model", type == ACCGEN_FLOAT32, confidence_asked(options), output);
    return finish(&run, output, size);
}

accgen_status accgen_export_c_memory(const accgen_model *model, accgen_type type, size_t *flash, size_t *ram,
                                     accgen_error *error) {
    Run run;
    Memory memory;
    if (call_begin(&run, NULL, error) && call_has(&run, model, "model") && call_has(&run, flash, "flash") &&
        call_has(&run, ram, "ram") && export_c_memory(&run, model, type == ACCGEN_FLOAT32, &memory)) {
        *flash = memory.flash;
        *ram = memory.ram;
    }
    return run_end(&run);
}
