/* Stratified folds. */
#ifndef ACCGEN_DATA_FOLDS_H
#define ACCGEN_DATA_FOLDS_H

#include "base/random.h"
#include "data/classes.h"

/* Shuffles each class's part of `rows`, and deals them out like cards: fold_of[rows[i]] gets a fold. */
void folds_deal(Random *random, const size_t *starts, size_t n_classes, size_t *rows, size_t n_folds, size_t *fold_of);

/* A fold for every row of the dataset, or NULL on failure. Each `round` gives other folds. */
size_t *folds_of_dataset(Run *run, Arena *arena, const Dataset *data, size_t n_folds, uint64_t seed, size_t round);

/* Views of the rows outside and inside one fold. */
bool folds_split(Run *run, Arena *arena, const Dataset *data, const size_t *fold_of, size_t fold, Dataset *training,
                 Dataset *held_out);

#endif
