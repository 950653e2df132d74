/* Finds what a smooth kernel misses in a large table: the effects of single days, shops or narrow ranges. */
#ifndef ACCGEN_REFIT_GRID_SEARCH_H
#define ACCGEN_REFIT_GRID_SEARCH_H

#include "refit/grids.h"

typedef struct {
    const MeansPair *pair;
    const PairRows *sample, *rows; /* with their values at the point; the second only if all rows are at hand */
    AllRows all;
    const double *point;
    double n_rows, mean_weight; /* of all the pair's rows */
    const TableAxes *axes;
    size_t least_rows; /* in a cell that has a value */
    size_t most_knots;
} GridSearch;

/* The grids that are worth having, with their values. */
bool grids_search(const GridSearch *search, Arena *arena, Grids *chosen);

#endif
