/* Classes as consecutive blocks of rows, and the pairs that they form. */
#ifndef ACCGEN_DATA_CLASSES_H
#define ACCGEN_DATA_CLASSES_H

#include "data/dataset.h"

enum { MAX_CLASSES = 2048 }; /* so that a number per pair fits on one line of a model file */
#define NO_CLASS SIZE_MAX

typedef struct {
    size_t count;
    int32_t *labels;
    size_t *starts; /* class c is rows starts[c] to starts[c + 1] - 1 */
} Classes;

/* Groups the rows of positive weight, in LIBSVM's order: by first appearance, except that -1, +1 becomes +1, -1.
 * (*order)[i] is the dataset's row at grouped position i. Data without classes forms one pair all the same: the class 1
 * has all its rows, and the class -1 none. */
bool classes_group(Run *run, Arena *arena, const Dataset *data, Classes *classes, size_t **order);

/* NO_CLASS if the label is not there. */
size_t class_with_label(const int32_t *labels, size_t count, int32_t label);

/* Scales grouped rows' weights to add up to 1, and if `balanced` so that every class has the same total. */
void weights_to_shares(const Classes *classes, bool balanced, double *weights);

static inline size_t class_size(const Classes *classes, size_t c) {
    return classes->starts[c + 1] - classes->starts[c];
}

static inline size_t class_of_row(const size_t *starts, size_t row) {
    size_t c = 0;
    while (row >= starts[c + 1])
        c++;
    return c;
}

static inline size_t pair_count(size_t classes) {
    return classes * (classes - 1) / 2;
}

/* Pairs run (0,1), (0,2) ... (1,2) ... The two classes may come in either order. */
static inline size_t pair_index(size_t classes, size_t a, size_t b) {
    size_t first = smaller_size(a, b), second = larger_size(a, b);
    return first * (2 * classes - first - 1) / 2 + second - first - 1;
}

/* A row has one coefficient, margin or the like against each other class. */
static inline size_t row_width(size_t classes) {
    return classes - 1;
}

/* In a table of such rows, the entry of one of class `own` against `other`. */
static inline size_t coefficient_index(size_t classes, size_t row, size_t own, size_t other) {
    return row * row_width(classes) + (other < own ? other : other - 1);
}

#endif
