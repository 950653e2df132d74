/* The public calls that read data files. */
#include "api/options.h"
#include "io/data_file.h"
#include "io/ranges.h"

struct accgen_reader {
    Input input; /* whose arena holds the reader */
    bool has_rows, broken;
};

accgen_status accgen_reader_open(const char *path, const accgen_options *options, accgen_reader **out,
                                 accgen_error *error) {
    Run run;
    Input input = {0};
    const char *encoding = settings_of(options).encoding;
    bool ok = call_begin(&run, options, error) && call_has(&run, path, "path") &&
              input_open(&run, &input, path, "input file") && (!encoding || input_decode(&run, &input, encoding));
    *out = ok ? arena_array(&input.arena, 1, sizeof **out) : NULL;
    run_granted(&run, &input.arena);
    if (*out)
        (*out)->input = input;
    else
        input_close(&input);
    return run_end(&run);
}

static bool is_usable(Run *run, const accgen_reader *reader) {
    return call_has(run, reader, "reader") &&
           (!reader->broken || RUN_FAIL(run, ACCGEN_ERR_IO, "an earlier read of %s failed", reader->input.name));
}

/* NULL at the end of the file, and on failure. */
static Dataset *next_rows(Run *run, accgen_reader *reader, bool to_the_end) {
    if (!is_usable(run, reader))
        return NULL;
    Dataset *data = data_file_read(run, &reader->input, to_the_end);
    reader->broken = !data;
    if (data && data->count == 0) {
        if (!reader->has_rows)
            input_reject(run, &reader->input, "the file has no rows");
        dataset_free(data);
        return NULL;
    }
    reader->has_rows |= data != NULL;
    return data;
}

static accgen_status read_rows(accgen_reader *reader, bool to_the_end, const accgen_options *options,
                               accgen_dataset **out, accgen_error *error) {
    Run run;
    Dataset *data = call_begin(&run, options, error) ? next_rows(&run, reader, to_the_end) : NULL;
    return hand_over_dataset(&run, data, out);
}

/* Writes the rows scaled too, if there are ranges. */
static bool survey_rest(Run *run, accgen_reader *reader, const Ranges *ranges, Output *output, Survey *survey) {
    for (Dataset *data; run_ok(run) && (data = next_rows(run, reader, false)); dataset_free(data))
        if (survey_add(run, survey, data) && ranges)
            ranges_apply(run, ranges, data, output);
    return run_ok(run);
}

accgen_status accgen_reader_extremes(accgen_reader *reader, const accgen_options *options, accgen_dataset **out,
                                     accgen_error *error) {
    Run run;
    Survey survey = {0};
    bool ok = call_begin(&run, options, error) && survey_rest(&run, reader, NULL, NULL, &survey);
    Dataset *data = ok && survey.count > 0 ? run_new_object(&run, sizeof *data) : NULL;
    if (data) {
        data->count = 2;
        data->rows = arena_copy(&data->arena, survey.rows, 2, sizeof(Row));
        data->labels = arena_copy(&data->arena, survey.labels, 2, sizeof(double));
        data->largest_index = survey.largest_index;
        arena_adopt(&data->arena, &survey.arena);
        run_granted(&run, &data->arena);
    }
    arena_free(&survey.arena);
    return hand_over_dataset(&run, data, out);
}

accgen_status accgen_reader_scale(accgen_reader *reader, const accgen_ranges *ranges, const accgen_options *options,
                                  accgen_output *output, accgen_error *error) {
    Run run;
    Survey survey = {0};
    if (call_begin(&run, options, error) && call_has(&run, ranges, "ranges") && call_has(&run, output, "output") &&
        survey_rest(&run, reader, ranges, output, &survey))
        ranges_warn(&run, ranges, &survey);
    arena_free(&survey.arena);
    return run_end(&run);
}

accgen_status accgen_reader_next(accgen_reader *reader, const accgen_options *options, accgen_dataset **out,
                                 accgen_error *error) {
    return read_rows(reader, false, options, out, error);
}

accgen_status accgen_reader_rest(accgen_reader *reader, const accgen_options *options, accgen_dataset **out,
                                 accgen_error *error) {
    return read_rows(reader, true, options, out, error);
}

accgen_status accgen_reader_peek(accgen_reader *reader, const char **text, size_t *size, accgen_error *error) {
    Run run;
    *text = NULL;
    *size = 0;
    if (call_begin(&run, NULL, error) && is_usable(&run, reader) &&
        !(reader->broken = !input_chunk(&run, &reader->input))) {
        reader->input.is_held = true;
        *text = reader->input.buffer;
        *size = reader->input.whole;
    }
    return run_end(&run);
}

void accgen_reader_skip(accgen_reader *reader) {
    reader->input.is_held = false;
}

void accgen_reader_free(accgen_reader *reader) {
    if (reader)
        input_close(&reader->input);
}

accgen_status accgen_dataset_read(const char *path, const accgen_options *options, accgen_dataset **out,
                                  accgen_error *error) {
    accgen_reader *reader;
    *out = NULL;
    accgen_status status = accgen_reader_open(path, options, &reader, error);
    if (status == ACCGEN_OK)
        status = accgen_reader_rest(reader, options, out, error);
    accgen_reader_free(reader);
    return status;
}
