/* The public calls on datasets. A caller's arrays are checked here, once. */
#include "api/options.h"
#include "io/data_file.h"

#include <math.h>
#include <string.h>

static bool check_row(Run *run, const Dataset *data, size_t r) {
    const Row *row = &data->rows[r];
    if (data->labels && !isfinite(data->labels[r]))
        return dataset_reject(run, data, r, "the label is not finite");
    for (size_t entry = 0; entry < row->count; entry++) {
        if (row->indices && (row->indices[entry] < (entry ? row->indices[entry - 1] + 1 : 0) ||
                             row->indices[entry] >= data->largest_index))
            return dataset_reject(run, data, r, "column %d is out of order or out of range", row->indices[entry]);
        if (!isfinite(row_value(row, entry)))
            return dataset_reject(run, data, r, "column %d is not finite", row_index(row, entry) - 1);
    }
    return true;
}

static Dataset *start_array(Run *run, accgen_type type, size_t rows, size_t columns, const double *labels) {
    if (type != ACCGEN_FLOAT64 && type != ACCGEN_FLOAT32)
        run_record(run, ACCGEN_ERR_ARGUMENT, "there is no type %d", (int)type);
    if (rows > MAX_ROWS || columns > INT32_MAX)
        run_record(run, ACCGEN_ERR_ARGUMENT, "more than %d rows or columns", INT32_MAX);
    Dataset *data = run_ok(run) ? dataset_new(run) : NULL;
    if (data) {
        data->count = rows;
        data->largest_index = (int32_t)columns;
        data->rows = arena_buffer(&data->arena, rows, sizeof(Row));
        data->labels = labels ? arena_copy(&data->arena, labels, rows, sizeof *labels) : NULL;
        run_granted(run, &data->arena);
    }
    return data;
}

static accgen_status hand_over(Run *run, Dataset *data, accgen_dataset **out) {
    accgen_status status = run_end(run);
    *out = status == ACCGEN_OK ? data : NULL;
    if (!*out)
        dataset_free(data);
    return status;
}

static Row borrowed_row(const void *values, accgen_type type, ptrdiff_t first, ptrdiff_t stride, size_t count) {
    ptrdiff_t size = type == ACCGEN_FLOAT32 ? sizeof(float) : sizeof(double);
    return (Row){.values = count ? (const char *)values + first * size : NULL,
                 .stride = stride,
                 .count = (uint32_t)count,
                 .base = 1,
                 .is_float32 = type == ACCGEN_FLOAT32};
}

accgen_status accgen_dataset_dense(const void *values, accgen_type type, size_t rows, size_t columns,
                                   ptrdiff_t row_stride, ptrdiff_t column_stride, const double *labels,
                                   accgen_dataset **out, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, NULL, error) && (rows == 0 || columns == 0 || call_has(&run, values, "values"));
    Dataset *data = ok ? start_array(&run, type, rows, columns, labels) : NULL;
    for (size_t r = 0; data && r < rows && run_ok(&run); r++) {
        data->rows[r] = borrowed_row(values, type, (ptrdiff_t)r * row_stride, column_stride, columns);
        check_row(&run, data, r);
    }
    return hand_over(&run, data, out);
}

accgen_status accgen_dataset_sparse(const void *values, accgen_type type, const int32_t *indices,
                                    const int64_t *offsets, size_t rows, size_t columns, const double *labels,
                                    accgen_dataset **out, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, NULL, error) && call_has(&run, offsets, "offsets");
    Dataset *data = ok ? start_array(&run, type, rows, columns, labels) : NULL;
    for (size_t r = 0; data && r < rows && run_ok(&run); r++) {
        if (offsets[r] < 0 || offsets[r + 1] < offsets[r] || (uint64_t)(offsets[r + 1] - offsets[r]) > columns) {
            dataset_reject(&run, data, r, "its offsets are out of order, or span more entries than there are columns");
        } else if (offsets[r + 1] == offsets[r]) {
            data->rows[r] = borrowed_row(NULL, type, 0, 1, 0);
            check_row(&run, data, r);
        } else if (call_has(&run, values, "values") && call_has(&run, indices, "indices")) {
            data->rows[r] = borrowed_row(values, type, offsets[r], 1, (size_t)(offsets[r + 1] - offsets[r]));
            data->rows[r].indices = indices + offsets[r];
            check_row(&run, data, r);
        }
    }
    return hand_over(&run, data, out);
}

accgen_status accgen_dataset_read(const char *path, const accgen_options *options, accgen_dataset **out,
                                  accgen_error *error) {
    Run run;
    Input input = {0};
    bool ok = call_begin(&run, options, error) && call_has(&run, path, "path") &&
              input_open(&run, &input, path, "input file");
    Dataset *data = ok ? data_file_read(&run, &input, true) : NULL;
    if (data && data->count == 0)
        input_reject(&run, &input, "the file has no rows");
    input_close(&input);
    return hand_over(&run, data, out);
}

static double *room_for_weights(Run *run, Arena *arena, const Dataset *data) {
    double *weights = call_has(run, data, "data") ? arena_buffer(arena, data->count, sizeof *weights) : NULL;
    run_granted(run, arena);
    return weights;
}

static accgen_status keep_weights(Run *run, Arena *arena, Dataset *data, double *weights) {
    if (run_ok(run)) {
        data->weights = weights;
        arena_adopt(&data->arena, arena);
    }
    arena_free(arena);
    return run_end(run);
}

accgen_status accgen_dataset_set_weights(accgen_dataset *data, const double *weights, accgen_error *error) {
    Run run;
    Arena arena = {0};
    bool ok = call_begin(&run, NULL, error) && call_has(&run, weights, "weights");
    double *copy = ok ? room_for_weights(&run, &arena, data) : NULL;
    for (size_t r = 0; copy && r < data->count && run_ok(&run); r++) {
        copy[r] = weights[r];
        if (!(weights[r] >= 0 && isfinite(weights[r])))
            run_record(&run, ACCGEN_ERR_ARGUMENT, "row %zu: the weight %g is negative or not finite", r, weights[r]);
    }
    return keep_weights(&run, &arena, data, copy);
}

accgen_status accgen_dataset_read_weights(accgen_dataset *data, const char *path, accgen_error *error) {
    Run run;
    Arena arena = {0};
    bool ok = call_begin(&run, NULL, error) && call_has(&run, path, "path");
    double *weights = ok ? room_for_weights(&run, &arena, data) : NULL;
    if (weights)
        weights_file_read(&run, path, weights, data->count);
    return keep_weights(&run, &arena, data, weights);
}

size_t accgen_dataset_rows(const accgen_dataset *data) {
    return data->count;
}

const double *accgen_dataset_labels(const accgen_dataset *data) {
    return data->labels;
}

void accgen_dataset_free(accgen_dataset *data) {
    dataset_free(data);
}

struct accgen_reader {
    Input input; /* whose arena holds the reader */
    bool has_rows, broken;
};

accgen_status accgen_reader_open(const char *path, accgen_reader **out, accgen_error *error) {
    Run run;
    Input input = {0};
    bool ok =
        call_begin(&run, NULL, error) && call_has(&run, path, "path") && input_open(&run, &input, path, "input file");
    *out = ok ? arena_array(&input.arena, 1, sizeof **out) : NULL;
    run_granted(&run, &input.arena);
    if (*out)
        (*out)->input = input;
    else
        input_close(&input);
    return run_end(&run);
}

accgen_status accgen_reader_next(accgen_reader *reader, const accgen_options *options, accgen_dataset **out,
                                 accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && call_has(&run, reader, "reader") &&
              (!reader->broken || RUN_FAIL(&run, ACCGEN_ERR_IO, "an earlier read of %s failed", reader->input.name));
    Dataset *data = ok ? data_file_read(&run, &reader->input, false) : NULL;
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
    return hand_over(&run, data, out);
}

void accgen_reader_free(accgen_reader *reader) {
    if (reader)
        input_close(&reader->input);
}
