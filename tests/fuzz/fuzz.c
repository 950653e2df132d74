/* libFuzzer targets for the readers. ACCGEN_FUZZ names one: data, table, arff, npy, range or model. Whatever is read is
 * also used.
 */
#include "input/data.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef struct {
    int descriptor;
    char path[32];
} File;

static File file_of(const void *bytes, size_t size) {
    File file = {memfd_create("fuzz", 0)};
    if (write(file.descriptor, bytes, size) != (ssize_t)size)
        abort();
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

static accgen_dataset *usual_rows(void) {
    static const double VALUES[] = {1, 0, 2, 1, 5, 3, 6, 0, 9, 9, 8, 7}, LABELS[] = {1, 1, 2, 2, 3, 3};
    accgen_dataset *data;
    accgen_dataset_dense(VALUES, ACCGEN_FLOAT64, 6, 2, 2, 1, LABELS, &data, NULL);
    return data;
}

static void predict(const Console *console, const accgen_model *model, const accgen_dataset *data) {
    size_t rows = accgen_dataset_rows(data), classes = accgen_model_classes(model);
    double *room = calloc(rows * (classes + 1) + 1, sizeof *room);
    accgen_predict(model, data, console->options, room, NULL,
                   accgen_model_has_probabilities(model) ? room + rows : NULL, NULL);
    free(room);
}

/* What accgen trains, it must be able to load. */
static accgen_model *trained(Console *console, const accgen_dataset *data, const accgen_sources *sources) {
    accgen_model *model = NULL, *loaded = NULL;
    File file = file_of("", 0);
    if (data && accgen_train(data, sources, console->options, &model, NULL) == ACCGEN_OK &&
        (accgen_model_save(model, file.path, console->options, NULL) != ACCGEN_OK ||
         accgen_model_load(file.path, console->options, &loaded, NULL) != ACCGEN_OK))
        abort();
    close(file.descriptor);
    accgen_model_free(model);
    return loaded;
}

static accgen_dataset *read_data(Console *console, const char *path, const accgen_model *model,
                                 const accgen_sources *sources) {
    DataFile file;
    accgen_dataset *data = NULL;
    if (data_open(&file, console, path)) {
        if (file.sheet && sources)
            accgen_sheet_with_sources(file.sheet, sources);
        else if (file.sheet && model)
            accgen_sheet_for_model(file.sheet, model);
        data_read(&file, true, &data);
        if (file.array) { /* it serves as its own labels, and as those of other rows */
            accgen_dataset *other = usual_rows();
            accgen_dataset_read_labels(data ? data : other, path, console->options, NULL);
            accgen_dataset_free(other);
        }
    }
    data_close(&file);
    return data;
}

static void use_model(Console *console, const accgen_model *model, const char *data_path) {
    accgen_sources *sources;
    accgen_table *table;
    accgen_sources_new(&sources, NULL);
    accgen_sources_add(sources, model, "source", ACCGEN_TRUSTED, NULL);
    accgen_explain(model, &table, NULL);
    accgen_export_c(model, "/dev/null", NULL, ACCGEN_FLOAT32, console->options, NULL, NULL);
    accgen_export_onnx(model, "/dev/null", ACCGEN_FLOAT64, console->options, NULL, NULL);
    accgen_dataset *sets[] = {usual_rows(), read_data(console, data_path, model, NULL),
                              read_data(console, data_path, model, sources)};
    for (size_t i = 0; i < 3; i++) {
        if (sets[i])
            predict(console, model, sets[i]);
        accgen_model_free(i == 1 ? NULL : trained(console, sets[i], sources));
        accgen_dataset_free(sets[i]);
    }
    accgen_table_free(table);
    accgen_sources_free(sources);
}

static void fuzz_data(Console *console, const char *path) {
    accgen_dataset *data = read_data(console, path, NULL, NULL);
    accgen_model *model = trained(console, data, NULL);
    if (model)
        use_model(console, model, path);
    accgen_model_free(model);
    accgen_dataset_free(data);
}

static void fuzz_range(Console *console, const char *path) {
    accgen_ranges *ranges;
    accgen_output *output = NULL;
    accgen_dataset *data = usual_rows();
    if (accgen_ranges_load(path, &ranges, NULL) == ACCGEN_OK &&
        accgen_output_open("/dev/null", &output, NULL) == ACCGEN_OK)
        accgen_ranges_apply(ranges, data, console->options, output, NULL);
    accgen_output_free(output);
    accgen_ranges_free(ranges);
    accgen_dataset_free(data);
}

/* The checksum is mended, or hardly any input with a trailer would load. */
static void fuzz_model(Console *console, const uint8_t *bytes, size_t size) {
    static const char TABLE[] = "size,tint,label\n1,red,owl\n?,tan,owl\n7,,elk\n9,red,elk\n";
    const uint8_t *last_line = memmem(bytes, size, "crc32", 5);
    size_t kept = last_line ? (size_t)(last_line - bytes) : size;
    File file = file_of(bytes, kept), table = file_of(TABLE, sizeof TABLE - 1);
    if (last_line)
        dprintf(file.descriptor, "crc32 %lu\n", crc32_z(0, bytes, kept));
    accgen_model *model;
    if (accgen_model_load(file.path, console->options, &model, NULL) == ACCGEN_OK)
        use_model(console, model, table.path);
    accgen_model_free(model);
    close(file.descriptor);
    close(table.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const SETTINGS[][2] = {
        {"threads", "1"}, {"max_iterations", "200"}, {"cost", "1"}, {"gamma", "0.5"}};
    const char *target = getenv("ACCGEN_FUZZ");
    Console console;
    if (!target || !console_open(&console, 0))
        abort();
    console.quiet = true;
    console.form.format = strcmp(target, "data") == 0 ? FORMAT_LIBSVM : FORMAT_UNSAID;
    if (strcmp(target, "arff") == 0)
        console.form.format = FORMAT_ARFF;
    if (strcmp(target, "npy") == 0)
        console.form.format = FORMAT_NPY;
    for (size_t i = 0; i < 4; i++)
        accgen_options_set(console.options, SETTINGS[i][0], SETTINGS[i][1], NULL);
    accgen_options_set(console.options, "blend", size % 5 ? "0" : "2", NULL);
    accgen_options_set(console.options, "keep", size % 2 ? "1" : "0", NULL);
    accgen_options_set(console.options, "method", size % 3 ? "auto" : "accgen", NULL);
    File file = file_of(bytes, size);
    if (strcmp(target, "model") == 0)
        fuzz_model(&console, bytes, size);
    else if (strcmp(target, "range") == 0)
        fuzz_range(&console, file.path);
    else
        fuzz_data(&console, file.path);
    close(file.descriptor);
    console_close(&console);
    return 0;
}
