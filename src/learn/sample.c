#include "learn/sample.h"

#include "base/dense.h"
#include "base/random.h"
#include "data/classes.h"

#include <math.h>

static const double HELD_ROWS = 20000;
/* A class gets at least this part of an equal share of them. */
static const double LEAST_PART = 0.25;

void sample_shares(double *sizes, size_t n_classes) {
    double share = HELD_ROWS / dense_sum(sizes, n_classes), least = LEAST_PART * HELD_ROWS / (double)n_classes;
    for (size_t c = 0; c < n_classes; c++)
        sizes[c] = fmin(1, fmax(share, least / sizes[c]));
}

bool sample_takes(uint64_t seed, size_t place, double share) {
    Random random = random_stream(seed, STREAM_SUBSET, place);
    return place == 0 || random_uniform(&random) < share;
}

/* Gives each row that is held the share of the class that really is. */
static void mark_taken(uint64_t seed, double share, const size_t *rows, size_t count, double *of_row) {
    double taken = 0;
    for (size_t place = 0; place < count; place++)
        taken += of_row[rows[place]] = sample_takes(seed, place, share);
    for (size_t place = 0; place < count; place++)
        of_row[rows[place]] *= taken / (double)count;
}

bool sample_dataset(Run *run, Arena *arena, const Dataset *data, uint64_t seed, Dataset *sample,
                    const double **shares) {
    Classes classes;
    size_t *order, count = 0;
    *sample = *data;
    *shares = NULL;
    if ((double)data->count <= HELD_ROWS)
        return true;
    if (!classes_group(run, arena, data, &classes, &order))
        return false;
    size_t n_classes = data->has_no_classes ? 1 : classes.count;
    double *of_class = arena_buffer(arena, n_classes, sizeof *of_class);
    double *of_row = arena_array(arena, data->count, sizeof *of_row);
    if (!run_granted(run, arena))
        return false;
    for (size_t c = 0; c < n_classes; c++)
        of_class[c] = (double)class_size(&classes, c);
    sample_shares(of_class, n_classes);
    for (size_t c = 0; c < n_classes; c++)
        mark_taken(seed, of_class[c], order + classes.starts[c], class_size(&classes, c), of_row);
    for (size_t r = 0; r < data->count; r++) {
        if (of_row[r] > 0) {
            of_row[count] = of_row[r];
            order[count++] = r;
        }
    }
    if (count == classes.starts[classes.count])
        return true;
    *shares = of_row;
    /* The rows are read many times, and may lie far apart. */
    return dataset_subset(run, arena, data, order, count, sample) &&
           (rows_take_copies(arena, sample->rows, count) || run_out_of_memory(run));
}
