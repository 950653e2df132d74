/* The public calls that read data files. */
#include "api/options.h"
#include "io/data_file.h"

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

static accgen_status read_rows(accgen_reader *reader, bool to_the_end, const accgen_options *options,
                               accgen_dataset **out, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && is_usable(&run, reader);
    Dataset *data = ok ? data_file_read(&run, &reader->input, to_the_end) : NULL;
    if (ok)
        reader->broken = !data;
    if (data && data->count == 0) {
        if (!reader->has_rows)
            input_reject(&run, &reader->input, "the file has no rows");
        dataset_free(data);
        data = NULL;
    }
    if (data)
        reader->has_rows = true;
    return hand_over_dataset(&run, data, out);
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
