/* All that the solver sees of the rows: the sum of their losses, and its gradient. Blocks of rows on other machines
 * give the same sums. A point has the basis's weights, and then a line that starts with the guide's slope. */
#ifndef ACCGEN_LEARN_SUMS_H
#define ACCGEN_LEARN_SUMS_H

#include "learn/design.h"
#include "learn/training.h"

static inline Lines point_weights(const Lines *point) {
    return lines_part(point, 0, point->count - 1);
}

static inline double *point_slope(const Lines *point) {
    return point->at[point->count - 1];
}

/* f = slope guide + weights . basis */
typedef struct {
    const Basis *basis;
    const Model *guide;
    Units units;
    size_t n_outputs;
} Frame;

typedef struct {
    const Frame *frame;
    Examples examples;
    Lines guide; /* its values, if it has terms */
    size_t block_rows, n_cached;
    float *cache; /* the first blocks' designs */
    size_t n_passes, n_uncached_passes;
} RowSums;

/* Keeps designs in up to `megabytes`, which never changes a sum. */
bool row_sums_open(Run *run, Arena *arena, const Frame *frame, const Examples *examples, double megabytes,
                   RowSums *sums);

/* Returns the loss, and adds to the gradient. */
double row_sums_add(Run *run, RowSums *sums, const Lines *point, const Lines *gradient);

/* A dataset's rows in the guide's columns and classes. A row of another class gets the weight 0. */
bool examples_of_dataset(Run *run, Arena *arena, const Frame *frame, const Dataset *data, Examples *examples);

/* The frame as a model, which can be sent to the blocks. It lives in `arena`. NULL if memory fails. */
const Model *frame_as_model(Arena *arena, const Frame *frame);

/* Asks for the sums of the blocks, as accgen_train_by_sums describes. */
double sums_ask(Run *run, const Frame *frame, const Model *sent, accgen_summer summer, void *user, const Lines *point,
                const Lines *gradient);

/* Answers for one of them. */
bool sums_answer(Run *run, const Model *sent, const Dataset *block, const double *point, size_t size, double *sums);

#endif
