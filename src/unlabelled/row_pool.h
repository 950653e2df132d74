/* A user's unlabelled rows and their few labelled ones, in the sources' columns. */
#ifndef ACCGEN_UNLABELLED_ROW_POOL_H
#define ACCGEN_UNLABELLED_ROW_POOL_H

#include "transfer/request.h"

#include "data/classes.h"

typedef struct {
    Request request;    /* its data is `unlabelled`; a source that the labels contradict has that as its flaw */
    Dataset unlabelled; /* the places are the rows' numbers in the caller's data */
    Dataset labelled;
    Classes classes;         /* only the labels: the sources', and those of the labelled rows */
    size_t n_source_classes; /* these come first */
    Model *teacher;          /* trained on the labelled rows and the sources; NULL unless two classes have labels */
} RowPool;

/* The data's own labels count only in a table, where an empty cell shows which are missing. Its rows that are also in
 * `labelled`, which may be NULL, count as labelled. The pool must not move, and row_pool_close must follow. */
bool row_pool_open(Run *run, Arena *arena, const Request *given, const Dataset *labelled, RowPool *pool);
void row_pool_close(RowPool *pool);

/* Whether the classes that the data lacks can be kept from the sources. */
bool row_pool_can_keep(const RowPool *pool);

/* Some of the pool's rows: the unlabelled ones first. */
typedef struct {
    size_t count, n_unlabelled;
    Row *rows;
    size_t *class_of; /* per row; NO_CLASS for an unlabelled one */
    double *squares;  /* of the distances between all, in the scaling that a new model would have */
    double variance;  /* their total variance there */
} PoolSample;

/* Takes these of the unlabelled rows, and draws labelled ones. */
bool pool_sample_measure(Run *run, Arena *arena, const RowPool *pool, const Dataset *unlabelled, size_t most_labelled,
                         PoolSample *sample);

#endif
