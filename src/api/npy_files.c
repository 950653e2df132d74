/* The public calls on NumPy's files. */
#include "api/options.h"
#include "io/npy.h"
#include "table/rows/labels_file.h"

#include <math.h>

int accgen_is_npy(const char *path) {
    return is_npy_file(path);
}

/* Floats in this machine's order are used where they lie. Other numbers become doubles. */
static void take_rows(Run *run, const NpyArray *array, Dataset *data) {
    bool is_native =
        array->kind == 'f' && array->item_bytes > 2 && array->is_big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    size_t count = array->rows * array->columns, size = is_native ? array->item_bytes : sizeof(double);
    double *converted = is_native ? NULL : arena_buffer(&data->arena, count, sizeof *converted);
    data->rows = arena_buffer(&data->arena, array->rows, sizeof(Row));
    if (!run_granted(run, &data->arena) || (!is_native && !converted))
        return;
    for (size_t i = 0; !is_native && i < count; i++)
        converted[i] = npy_number(array, i);
    const char *values = is_native ? (const char *)array->items : (const char *)converted;
    data->largest_index = (int32_t)array->columns;
    for (; data->count < array->rows && run_ok(run); data->count++) {
        Row *row = &data->rows[data->count];
        *row = (Row){.values = values + data->count * (array->is_by_column ? 1 : array->columns) * size,
                     .stride = array->is_by_column ? (ptrdiff_t)array->rows : 1,
                     .count = (uint32_t)array->columns,
                     .base = 1,
                     .is_float32 = size == sizeof(float)};
        for (size_t c = 0; c < array->columns && run_ok(run); c++)
            if (!isfinite(row_value(row, c)))
                run_record(run, ACCGEN_ERR_FORMAT, "%s: row %zu, column %zu, counted from 0, is NaN or inf",
                           array->name, data->count, c);
    }
}

accgen_status accgen_dataset_read_npy(const char *path, const accgen_options *options, accgen_dataset **out,
                                      accgen_error *error) {
    Run run;
    NpyArray array;
    Dataset *data =
        call_begin(&run, options, error) && call_has(&run, path, "path") ? run_new_object(&run, sizeof *data) : NULL;
    if (data && npy_read(&run, &data->arena, path, &array) &&
        (!npy_holds_text(&array) ||
         RUN_FAIL(&run, ACCGEN_ERR_FORMAT, "%s: the array holds text, and not numbers", array.name)))
        take_rows(&run, &array, data);
    return hand_over_dataset(&run, data, out);
}

accgen_status accgen_dataset_read_labels(accgen_dataset *data, const char *path, const accgen_options *options,
                                         accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    if (call_begin(&run, options, error) && call_has(&run, data, "data") && call_has(&run, path, "path"))
        labels_file_read(&run, path, &settings, data);
    return run_end(&run);
}
