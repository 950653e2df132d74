#include "model/precomputed.h"

#include <math.h>

static const Row *with_serials(Arena *arena, const Dataset *data) {
    Row *rows = arena_buffer(arena, data->count, sizeof *rows);
    RowWriter writer = row_writer(arena, rows_entries(data->rows, data->count) + data->count);
    for (size_t r = 0; r < data->count && !arena->failed; r++) {
        row_put(&writer, 0, (double)dataset_place(data, r) + 1);
        for (size_t entry = 0; entry < data->rows[r].count; entry++)
            row_put(&writer, row_index(&data->rows[r], entry), row_value(&data->rows[r], entry));
        rows[r] = row_finish(&writer);
    }
    return rows;
}

const Row *precomputed_rows(Run *run, Arena *arena, const Dataset *data) {
    const Row *rows = data->file ? data->rows : with_serials(arena, data);
    for (size_t r = 0; run_granted(run, arena) && run_ok(run) && r < data->count; r++) {
        double serial = row_lookup(&rows[r], 0);
        if (data->file && !data->has_index_zero)
            dataset_reject(run, data, r, "Wrong input format: first column must be 0:sample_serial_number");
        else if (serial < 1 || serial > data->largest_index || serial != floor(serial))
            dataset_reject(run, data, r, "%s",
                           data->file ? "Wrong input format: sample_serial_number out of range"
                                      : "a precomputed kernel needs a column for every row");
    }
    return run_ok(run) ? rows : NULL;
}

void precomputed_keep_serials(Row *rows, size_t count) {
    for (size_t r = 0; r < count; r++)
        rows[r].count = 1;
}

bool precomputed_covers(Run *run, const Term *term, const Dataset *data) {
    for (size_t v = 0; data->count > 0 && v < term->count; v++) {
        double serial = row_lookup(&term->vectors[v], 0);
        if (serial > data->largest_index)
            return dataset_reject(run, data, 0, "the kernel value for training row %.0f is missing", serial);
    }
    return true;
}
