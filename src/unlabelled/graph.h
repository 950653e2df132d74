/* Each row's nearest others. An edge counts in both directions. */
#ifndef ACCGEN_UNLABELLED_GRAPH_H
#define ACCGEN_UNLABELLED_GRAPH_H

#include "unlabelled/row_pool.h"

typedef struct {
    size_t degree;
    size_t *ends;    /* per row, `degree` of them */
    double *weights; /* the same, over the square roots of both rows' total weights */
} Graph;

bool graph_of_sample(Run *run, Arena *arena, const PoolSample *sample, size_t n_classes, Graph *graph);

#endif
