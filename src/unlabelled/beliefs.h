/* For each row of a sample, a share of belief in each class. They are laid out row after row. */
#ifndef ACCGEN_UNLABELLED_BELIEFS_H
#define ACCGEN_UNLABELLED_BELIEFS_H

#include "unlabelled/graph.h"

typedef struct {
    size_t n_rows, n_classes;
    double *shares;
} Beliefs;

Beliefs beliefs_new(Arena *arena, size_t n_rows, size_t n_classes);

static inline double *beliefs_of(const Beliefs *beliefs, size_t row) {
    return beliefs->shares + row * beliefs->n_classes;
}

/* A row's likeliest class, and by how much it leads the next. */
size_t beliefs_best(const Beliefs *beliefs, size_t row, double *lead);

/* What the sources and the teacher say of each row by itself. */
bool beliefs_of_models(Run *run, Arena *arena, const RowPool *pool, const PoolSample *sample, Beliefs *beliefs);

/* Spreads beliefs between neighbours (Zhou et al. 2004), and then lifts the classes that have little in all. A
 * labelled row is sure of its own class. */
bool beliefs_smooth(Run *run, const Graph *graph, const PoolSample *sample, Beliefs *beliefs);

#endif
