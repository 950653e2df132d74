#include "data/folds.h"

void folds_deal(Random *random, const size_t *starts, size_t n_classes, size_t *rows, size_t n_folds, size_t *fold_of) {
    for (size_t c = 0; c < n_classes; c++)
        random_shuffle(random, rows + starts[c], starts[c + 1] - starts[c]);
    for (size_t i = 0; i < starts[n_classes]; i++)
        fold_of[rows[i]] = i % n_folds;
}

size_t *folds_of_dataset(Run *run, Arena *arena, const Dataset *data, size_t n_folds, uint64_t seed, size_t round) {
    Classes classes;
    size_t *order, *fold_of = arena_buffer(arena, data->count, sizeof *fold_of);
    if (!classes_group(run, arena, data, &classes, &order))
        return NULL;
    if (classes.starts[classes.count] < 2) {
        run_record(run, ACCGEN_ERR_ARGUMENT, "cross-validation needs at least 2 rows");
        return NULL;
    }
    for (size_t row = 0; row < data->count; row++) /* for rows of weight 0, which are only predicted */
        fold_of[row] = row % n_folds;
    Random random = random_stream(seed, STREAM_FOLDS, round);
    folds_deal(&random, classes.starts, classes.count, order, n_folds, fold_of);
    return fold_of;
}

bool folds_split(Run *run, Arena *arena, const Dataset *data, const size_t *fold_of, size_t fold, Dataset *training,
                 Dataset *held_out) {
    size_t *outside = arena_buffer(arena, data->count, sizeof *outside), n_outside = 0;
    size_t *inside = arena_buffer(arena, data->count, sizeof *inside), n_inside = 0;
    if (!run_granted(run, arena))
        return false;
    for (size_t row = 0; row < data->count; row++) {
        if (fold_of[row] == fold)
            inside[n_inside++] = row;
        else
            outside[n_outside++] = row;
    }
    return dataset_subset(run, arena, data, outside, n_outside, training) &&
           dataset_subset(run, arena, data, inside, n_inside, held_out);
}
