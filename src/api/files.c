/* The public calls on output files and on svm-scale's ranges. */
#include "api/options.h"
#include "io/ranges.h"

accgen_status accgen_output_open(const char *path, accgen_output **out, accgen_error *error) {
    Run run;
    *out = call_begin(&run, NULL, error) && call_has(&run, path, "path") ? output_open(&run, path) : NULL;
    return run_end(&run);
}

accgen_status accgen_output_write(accgen_output *output, const char *bytes, size_t size, accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, output, "output") && (!size || call_has(&run, bytes, "bytes")))
        output_write(&run, output, bytes, size);
    return run_end(&run);
}

accgen_status accgen_output_commit(accgen_output *output, accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, output, "output"))
        output_commit(&run, output);
    return run_end(&run);
}

const void *accgen_output_bytes(const accgen_output *output, size_t *size) {
    *size = output->memory ? output->n_written : 0;
    return output->memory;
}

void accgen_output_free(accgen_output *output) {
    output_free(output);
}

static Ranges *begin_ranges(Run *run, accgen_error *error) {
    return call_begin(run, NULL, error) ? run_new_object(run, sizeof(Ranges)) : NULL;
}

static accgen_status hand_over(Run *run, Ranges *ranges, accgen_ranges **out) {
    *out = run_ok(run) ? ranges : NULL;
    if (!*out)
        accgen_ranges_free(ranges);
    return run_end(run);
}

accgen_status accgen_ranges_fit(const accgen_dataset *data, const double *limits, const double *label_limits,
                                accgen_ranges **out, accgen_error *error) {
    Run run;
    Ranges *ranges = begin_ranges(&run, error);
    if (ranges && call_has(&run, data, "data") && call_has(&run, limits, "limits"))
        ranges_fit(&run, ranges, data, limits, label_limits);
    return hand_over(&run, ranges, out);
}

accgen_status accgen_ranges_fit_labels(accgen_ranges *ranges, const accgen_dataset *data, const double *label_limits,
                                       accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, ranges, "ranges") && call_has(&run, data, "data") &&
        call_has(&run, label_limits, "label_limits") && !ranges->scales_labels)
        ranges_fit_labels(&run, ranges, data, label_limits);
    return run_end(&run);
}

accgen_status accgen_ranges_load(const char *path, accgen_ranges **out, accgen_error *error) {
    Run run;
    Ranges *ranges = begin_ranges(&run, error);
    if (ranges && call_has(&run, path, "path"))
        ranges_read(&run, ranges, path);
    return hand_over(&run, ranges, out);
}

accgen_status accgen_ranges_save(const accgen_ranges *ranges, const char *path, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, NULL, error) && call_has(&run, ranges, "ranges") && call_has(&run, path, "path");
    Output *output = ok ? output_open(&run, path) : NULL;
    if (output && ranges_write(&run, ranges, output))
        output_commit(&run, output);
    output_free(output);
    return run_end(&run);
}

accgen_status accgen_ranges_apply(const accgen_ranges *ranges, const accgen_dataset *data,
                                  const accgen_options *options, accgen_output *output, accgen_error *error) {
    Run run;
    Survey survey = {0};
    if (call_begin(&run, options, error) && call_has(&run, ranges, "ranges") && call_has(&run, data, "data") &&
        call_has(&run, output, "output") && survey_add(&run, &survey, data) && ranges_warn(&run, ranges, &survey))
        ranges_apply(&run, ranges, data, output);
    arena_free(&survey.arena);
    return run_end(&run);
}

void accgen_ranges_free(accgen_ranges *ranges) {
    if (ranges)
        arena_free(&ranges->arena);
}
