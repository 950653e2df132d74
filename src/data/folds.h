/* Stratified folds. They split no group, and with times each is judged by the rows before it. */
#ifndef ACCGEN_DATA_FOLDS_H
#define ACCGEN_DATA_FOLDS_H

#include "base/random.h"
#include "data/classes.h"

/* In place of a fold. The second is for a group's rows that lie in a later period than its first. */
#define NEVER_HELD_OUT SIZE_MAX
#define NEVER_USED (SIZE_MAX - 1)

static inline bool fold_trains_on(bool looks_forward, size_t fold_of_row, size_t fold) {
    return fold_of_row == NEVER_HELD_OUT ||
           (fold_of_row != NEVER_USED && (looks_forward ? fold_of_row < fold : fold_of_row != fold));
}

/* Rows to deal, class by class. */
typedef struct {
    const size_t *starts;
    size_t n_classes;
    size_t *rows;          /* which may be shuffled within their classes */
    const Key *keys;       /* a dataset's, or NULL */
    const size_t *origins; /* per row: its number in that dataset; NULL for the same */
} Dealt;

/* fold_of[rows[i]] gets a fold. A key with one value among the rows is passed over. Returns whether the folds look
 * forward. `arena` may fail. */
bool folds_deal(Arena *arena, Random *random, Dealt dealt, size_t n_folds, size_t *fold_of);

/* Of a dataset's rows. */
typedef struct {
    size_t count;
    const size_t *fold_of;
    bool looks_forward;
} Folds;

/* At most `n_folds`. Each `round` gives other folds, unless they go by time. */
bool folds_of_dataset(Run *run, Arena *arena, const Dataset *data, size_t n_folds, uint64_t seed, size_t round,
                      Folds *folds);

/* One of the dataset's own splits, as one fold. */
bool folds_of_split(Run *run, Arena *arena, const Dataset *data, size_t split, Folds *folds);

/* Views of the rows that train and that judge one fold. */
bool folds_split(Run *run, Arena *arena, const Dataset *data, const Folds *folds, size_t fold, Dataset *training,
                 Dataset *held_out);

#endif
