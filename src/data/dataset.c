#include "data/dataset.h"

#include "base/random.h"

void dataset_free(Dataset *data) {
    if (data)
        arena_free(&data->arena);
}

bool dataset_subset(Run *run, Arena *arena, const Dataset *data, const size_t *picks, size_t count, Dataset *subset) {
    *subset = *data;
    subset->arena = (Arena){0};
    subset->count = count;
    subset->ids = NULL;
    subset->cells = NULL;
    subset->n_splits = 0;
    for (size_t kind = 0; kind < N_KEYS; kind++)
        subset->keys[kind].of_row = arena_pick(arena, data->keys[kind].of_row, picks, count, sizeof(size_t));
    subset->rows = rows_pick(arena, data->rows, picks, count);
    subset->privileged = rows_pick(arena, data->privileged, picks, count);
    subset->places = arena_buffer(arena, count, sizeof(size_t));
    subset->labels = arena_pick(arena, data->labels, picks, count, sizeof(double));
    subset->weights = arena_pick(arena, data->weights, picks, count, sizeof(double));
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < count; i++)
        subset->places[i] = dataset_place(data, picks[i]);
    return true;
}

bool dataset_sample(Run *run, Arena *arena, const Dataset *data, size_t most, uint64_t seed, Dataset *sample) {
    size_t count = smaller_size(most, data->count), *picks = arena_buffer(arena, count, sizeof *picks);
    Random random = random_stream(seed, STREAM_SUBSET, 0);
    if (!run_granted(run, arena))
        return false;
    for (size_t i = 0; i < count; i++)
        picks[i] = random_stratified(&random, i, count, data->count);
    return dataset_subset(run, arena, data, picks, count, sample);
}

bool dataset_reject(Run *run, const Dataset *data, size_t row, const char *format, ...) {
    char cause[256];
    FORMAT_ARGUMENTS(cause, format);
    if (data->file)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line %zu: %s", data->file, dataset_place(data, row), cause);
    return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "row %zu: %s", dataset_place(data, row), cause);
}
