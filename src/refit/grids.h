/* A grid cuts one or two columns into cells, and adds a value in each to a pair's function. What the rows say of those
 * values are sums, which add up across any blocks of rows. */
#ifndef ACCGEN_REFIT_GRIDS_H
#define ACCGEN_REFIT_GRIDS_H

#include "refit/axes.h"
#include "refit/sums.h"

/* Over a cell's rows: of the loss's slope in f, its square and its curvature, each with the row's weight. */
typedef struct {
    double slope, squares, curvature, rows;
} Cell;

typedef struct {
    Axis sides[2];  /* cell (i, j) has the number i sides[1].n_cells + j */
    double *values; /* per cell; NULL while the grid is only a candidate */
    Cell *cells;    /* as last summed */
    double prior;   /* the values' precision */
    double gain;    /* in the loss, that the next step promises */
    size_t n_knots; /* the cells that have enough rows for a value */
} Grid;

static inline size_t grid_size(const Grid *grid) {
    return grid->sides[0].n_cells * grid->sides[1].n_cells;
}

/* Those with values come first. */
typedef struct {
    size_t count;
    Grid *at;
} Grids;

/* Fills in the cells, where f is the rows' last values plus the grids'. */
bool grids_sum(const MeansPair *pair, const PairRows *rows, const double *point, Grids grids);

/* The same for rows that lie elsewhere. The grids travel at the end of the point, and the cells in the sums. */
bool grids_sum_remotely(const MeansPair *pair, AllRows all, const double *point, Grids grids);
/* Where those rows lie, this completes the sums of a point that is longer than the pair's own. */
bool grids_sum_for_point(const MeansPair *pair, const PairRows *rows, const double *point, size_t size, double *sums);

#endif
