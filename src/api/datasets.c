/* The public calls on datasets. A caller's arrays are checked here, once. */
#include "api/options.h"
#include "base/dense.h"
#include "data/classes.h"
#include "io/data_file.h"
#include "table/rows/keys.h"
#include "table/table_parser.h"

#include <math.h>
#include <string.h>

static bool check_row(Run *run, const Dataset *data, size_t r) {
    const Row *row = &data->rows[r];
    if (data->labels && !isfinite(data->labels[r]))
        return dataset_reject(run, data, r, "the label is not finite");
    if (!row->indices && row->stride == 1 && !row->is_float32 &&
        isfinite(dense_dot(row->values, row->values, row->count)))
        return true;
    for (size_t entry = 0; entry < row->count; entry++) {
        if (row->indices && (row->indices[entry] < (entry ? row->indices[entry - 1] + 1 : 0) ||
                             row->indices[entry] >= data->largest_index))
            return dataset_reject(run, data, r, "column %d is out of order or out of range", row->indices[entry]);
        if (!isfinite(row_value(row, entry)))
            return dataset_reject(run, data, r, "column %d is not finite: it is NaN or inf", row_index(row, entry) - 1);
    }
    return true;
}

static Dataset *start_array(Run *run, accgen_type type, size_t rows, size_t columns, const double *labels) {
    if (type != ACCGEN_FLOAT64 && type != ACCGEN_FLOAT32)
        run_record(run, ACCGEN_ERR_ARGUMENT, "there is no type %d", (int)type);
    if (rows > MAX_ROWS || columns > INT32_MAX)
        run_record(run, ACCGEN_ERR_ARGUMENT, "more than %d rows or columns", INT32_MAX);
    Dataset *data = run_ok(run) ? run_new_object(run, sizeof(Dataset)) : NULL;
    if (data) {
        data->count = rows;
        data->largest_index = (int32_t)columns;
        data->rows = arena_buffer(&data->arena, rows, sizeof(Row));
        data->labels = labels ? arena_copy(&data->arena, labels, rows, sizeof *labels) : NULL;
        run_granted(run, &data->arena);
    }
    return data;
}

accgen_status hand_over_dataset(Run *run, Dataset *data, accgen_dataset **out) {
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
    return hand_over_dataset(&run, data, out);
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
    return hand_over_dataset(&run, data, out);
}

accgen_status accgen_dataset_set_labels(accgen_dataset *data, const double *labels, accgen_error *error) {
    Run run;
    Arena arena = {0};
    if (call_begin(&run, NULL, error) && call_has(&run, data, "data") && call_has(&run, labels, "labels")) {
        double *copy = arena_copy(&arena, labels, data->count, sizeof *labels);
        if (run_granted(&run, &arena)) {
            data->labels = copy;
            if (data->cells)
                ((TableParser *)data->cells)->labels_were_replaced = true;
            arena_adopt(&data->arena, &arena);
        }
    }
    arena_free(&arena);
    return run_end(&run);
}

accgen_status accgen_dataset_set_key(accgen_dataset *data, const char *key, const char *const *texts,
                                     accgen_error *error) {
    Run run;
    Arena arena = {0};
    bool ok = call_begin(&run, NULL, error) && call_has(&run, data, "data") && call_has(&run, key, "key") &&
              call_has(&run, (const void *)texts, "texts");
    size_t kind = 0;
    while (ok && kind < N_KEYS && strcmp(KEY_NAMES[kind], key) != 0)
        kind++;
    ok = ok &&
         (kind < N_KEYS || RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "the key must be group, time or by, not '%.60s'", key));
    for (size_t r = 0; ok && r < data->count; r++)
        ok = call_has(&run, texts[r], "a text");
    if (ok && key_of_texts(&run, &arena, (KeyKind)kind, texts, &(KeyRules){0}, data))
        arena_adopt(&data->arena, &arena);
    arena_free(&arena);
    return run_end(&run);
}

accgen_status accgen_dataset_set_splits(accgen_dataset *data, size_t count, const unsigned char *roles,
                                        accgen_error *error) {
    Run run;
    Arena arena = {0};
    if (call_begin(&run, NULL, error) && call_has(&run, data, "data") && call_has(&run, roles, "roles")) {
        const unsigned char *copy = arena_copy(&arena, roles, count, data->count);
        if (run_granted(&run, &arena)) {
            data->splits = copy;
            data->n_splits = count;
            arena_adopt(&data->arena, &arena);
        }
    }
    arena_free(&arena);
    return run_end(&run);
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

accgen_status accgen_dataset_set_privileged(accgen_dataset *data, const accgen_dataset *privileged,
                                            accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && call_has(&run, data, "data") && call_has(&run, privileged, "privileged") &&
        (privileged->count == data->count ||
         RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "%s has %zu rows, and the data has %zu",
                  privileged->file ? privileged->file : "the privileged array", privileged->count, data->count)))
        data->privileged = privileged->rows;
    return run_end(&run);
}

accgen_status accgen_dataset_name_labels(accgen_dataset *data, const char *const *names, size_t count,
                                         accgen_error *error) {
    Run run;
    Arena arena = {0};
    Names known = {0};
    bool ok = call_begin(&run, NULL, error) && call_has(&run, data, "data") &&
              call_has(&run, data->labels, "the data's labels") && call_has(&run, (const void *)names, "names") &&
              (count <= MAX_CLASSES || RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "more than %d classes", MAX_CLASSES));
    for (size_t i = 0; ok && i < count; i++) {
        int32_t label = label_among(names, count, i);
        if (strlen(names[i]) > MAX_NAME_BYTES || names_find(&known, label))
            run_record(&run, ACCGEN_ERR_ARGUMENT, "the label '%.60s' is too long, or cannot be told from another",
                       names[i]);
        ok = run_ok(&run) && (names_add(&known, &arena, label, names[i]) || run_out_of_memory(&run));
    }
    for (size_t r = 0; ok && r < data->count; r++)
        ok = (data->labels[r] >= 0 && data->labels[r] < (double)count) ||
             dataset_reject(&run, data, r, "the label has no name");
    for (size_t r = 0; ok && known.items && r < data->count; r++)
        data->labels[r] = known.items[(size_t)data->labels[r]].label;
    if (ok) {
        data->names = known;
        data->class_order = CLASSES_AS_NAMED;
        arena_adopt(&data->arena, &arena);
    }
    arena_free(&arena);
    return run_end(&run);
}

static void measure_field(const Dataset *data, Field *field, int32_t index) {
    for (size_t r = 0; r < data->count; r++) {
        double value = row_lookup(&data->rows[r], index);
        field->mean += value / (double)data->count;
        field->least = r ? fmin(field->least, value) : value;
        field->greatest = r ? fmax(field->greatest, value) : value;
    }
}

static void keep_schema(Run *run, Arena *arena, const Schema *schema, Dataset *data) {
    const Schema *copy = schema->fields ? schema_copy(arena, schema) : NULL;
    if (run_granted(run, arena)) {
        data->schema = copy;
        arena_adopt(&data->arena, arena);
    }
}

accgen_status accgen_dataset_name_columns(accgen_dataset *data, const char *const *names, accgen_error *error) {
    Run run;
    Arena arena = {0};
    if (call_begin(&run, NULL, error) && call_has(&run, data, "data") && call_has(&run, (const void *)names, "names") &&
        ((!data->file && data->largest_index <= MAX_COLUMNS) ||
         RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT, "only an array of up to %d columns takes names", MAX_COLUMNS))) {
        size_t count = (size_t)data->largest_index;
        Schema schema = {arena_array(&arena, count, sizeof(Field)), count, count};
        for (size_t c = 0; schema.fields && c < count; c++) {
            schema.fields[c].name = names[c];
            measure_field(data, &schema.fields[c], (int32_t)c + 1);
        }
        keep_schema(&run, &arena, &schema, data);
    }
    arena_free(&arena);
    return run_end(&run);
}

/* Of a column of numbers that is only declared, any value is as likely as another. */
static const double ANY_SIZE = 1e300;

static bool declare_field(Run *run, Arena *arena, const char *const *categories, const double *fills, Field *field) {
    field->role = field->n_categories ? ROLE_CATEGORY : ROLE_NUMBER;
    field->categories = arena_buffer(arena, field->n_categories, sizeof(Category));
    field->mean = *fills;
    field->least = -ANY_SIZE;
    field->greatest = ANY_SIZE;
    bool ok = run_granted(run, arena) && call_has(run, field->name, "a name");
    for (size_t i = 0; ok && i < field->n_categories; i++) {
        field->categories[i] = (Category){categories[i], fills[i]};
        ok = (categories[i] && *categories[i] && (i == 0 || strcmp(categories[i - 1], categories[i]) < 0)) ||
             RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the categories of '%.60s' must be texts in rising order", field->name);
    }
    for (size_t i = 0; ok && i < field_width(field); i++)
        ok = isfinite(fills[i]) ||
             RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "'%.60s' has a fill that is not finite", field->name);
    return ok;
}

accgen_status accgen_dataset_declare_columns(accgen_dataset *data, size_t count, const char *const *names,
                                             const size_t *widths, const char *const *categories, const double *fills,
                                             accgen_error *error) {
    Run run;
    Arena arena = {0};
    bool ok = call_begin(&run, NULL, error) && call_has(&run, data, "data") &&
              call_has(&run, (const void *)names, "names") && call_has(&run, widths, "widths") &&
              call_has(&run, (const void *)categories, "categories") && call_has(&run, fills, "fills");
    size_t features = 0;
    for (size_t c = 0; ok && c < count; c++)
        features += widths[c] ? smaller_size(widths[c], MAX_TABLE_FEATURES + 1) : 1;
    ok = ok && ((!data->file && count <= MAX_COLUMNS && features <= MAX_TABLE_FEATURES &&
                 features == (size_t)data->largest_index) ||
                RUN_FAIL(&run, ACCGEN_ERR_ARGUMENT,
                         "the columns must give just an array's features, within a table's limits"));
    Schema schema = {ok ? arena_array(&arena, count, sizeof(Field)) : NULL, count, count};
    for (size_t c = 0, feature = 0; ok && schema.fields && c < count; feature += field_width(&schema.fields[c++])) {
        schema.fields[c] = (Field){.name = names[c], .n_categories = widths[c]};
        ok = declare_field(&run, &arena, categories + feature, fills + feature, &schema.fields[c]);
    }
    if (ok)
        keep_schema(&run, &arena, &schema, data);
    arena_free(&arena);
    return run_end(&run);
}

const char *accgen_dataset_label_name(const accgen_dataset *data, double label) {
    return fabs(label) <= INT32_MAX ? names_find(&data->names, (int32_t)label) : NULL;
}

size_t accgen_dataset_rows(const accgen_dataset *data) {
    return data->count;
}

const double *accgen_dataset_labels(const accgen_dataset *data) {
    return data->labels;
}

const char *accgen_dataset_id(const accgen_dataset *data, size_t row) {
    return data->ids && row < data->count ? data->ids[row] : NULL;
}

const char *accgen_dataset_id_name(const accgen_dataset *data) {
    return data->id_heading;
}

void accgen_dataset_free(accgen_dataset *data) {
    dataset_free(data);
}

size_t accgen_dataset_columns(const accgen_dataset *data) {
    return (size_t)data->largest_index;
}

double accgen_dataset_value(const accgen_dataset *data, size_t row, size_t column) {
    return row < data->count && column < (size_t)data->largest_index ? row_lookup(&data->rows[row], (int32_t)column + 1)
                                                                     : (double)NAN;
}
