#include "refit/sample.h"

#include "base/dense.h"
#include "data/classes.h"

#include <math.h>

/* A table is large if two of its classes have more rows than this. */
static const double MOST_PAIR_ROWS = 20000;
/* A pair has this many means for the root of its rows, within the second number. */
static const double MEANS_PER_ROOT = 6;
static const double MOST_MEANS = 1300;
/* The sample has so many rows for each mean. A rare class has the second number, if it can. */
static const double ROWS_PER_MEAN = 8;
static const double LEAST_ROWS_PER_MEAN = 3;

size_t means_per_pair(size_t n_rows, size_t n_classes) {
    return (size_t)fmin(MOST_MEANS, MEANS_PER_ROOT * sqrt((double)n_rows / fmax(1, (double)n_classes / 2)));
}

void sample_shares(double *sizes, size_t n_classes) {
    double total = dense_sum(sizes, n_classes), largest = 0, next = 0;
    for (size_t c = 0; c < n_classes; c++) {
        next = fmax(next, fmin(largest, sizes[c]));
        largest = fmax(largest, sizes[c]);
    }
    double means = (double)means_per_pair((size_t)total, n_classes), share = ROWS_PER_MEAN * means / (largest + next);
    for (size_t c = 0; c < n_classes; c++)
        sizes[c] =
            largest + next <= MOST_PAIR_ROWS ? 1 : fmin(1, fmax(share, LEAST_ROWS_PER_MEAN * means / 2 / sizes[c]));
}

/* Multiples of the golden ratio spread evenly, and follow no period that the rows may have. */
static bool is_taken(size_t place_in_class, double share) {
    return (uint32_t)(place_in_class * 2654435769U) < share * 0x1p32;
}

bool sample_large_table(Run *run, Arena *arena, const Dataset *data, Dataset *sample) {
    Classes classes;
    size_t *order, count = 0;
    *sample = *data;
    if ((double)data->count <= MOST_PAIR_ROWS)
        return true;
    if (!classes_group(run, arena, data, &classes, &order))
        return false;
    size_t n_classes = data->has_no_classes ? 1 : classes.count;
    double *shares = arena_buffer(arena, n_classes, sizeof *shares),
           *weights = arena_array(arena, data->count, sizeof *weights);
    if (!run_granted(run, arena))
        return false;
    for (size_t c = 0; c < n_classes; c++)
        shares[c] = (double)class_size(&classes, c);
    sample_shares(shares, n_classes);
    double least = 1;
    for (size_t c = 0; c < n_classes; c++)
        least = fmin(least, shares[c]);
    if (least == 1)
        return true;
    for (size_t c = 0; c < n_classes; c++) {
        for (size_t place = 0; place < class_size(&classes, c); place++) {
            size_t r = order[classes.starts[c] + place];
            weights[r] = is_taken(place, shares[c]) ? dataset_weight(data, r) * (least / shares[c]) : 0;
        }
    }
    for (size_t r = 0; r < data->count; r++) {
        if (weights[r] > 0) {
            weights[count] = weights[r];
            order[count++] = r;
        }
    }
    /* The rows are read many times, and may lie far apart. */
    bool ok = dataset_subset(run, arena, data, order, count, sample) &&
              (rows_take_copies(arena, sample->rows, count) || run_out_of_memory(run));
    sample->weights = weights;
    return ok;
}
