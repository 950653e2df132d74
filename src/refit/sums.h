/* What rows say of one pair's function under a model of means:
 *
 *     f(x) = sum of coefficient_j K(mean_j, x) + factor (the model's other terms) + offset.
 *
 * The loss is the logistic one, or Huber's in a regression. Its sums over rows add up across any blocks of them. */
#ifndef ACCGEN_REFIT_SUMS_H
#define ACCGEN_REFIT_SUMS_H

#include "kernel/columns.h"
#include "kernel/lines.h"
#include "model/model.h"

/* A point and its sums are arrays of the same length. They have a number for each mean, and then these. */
enum { AT_FACTOR, AT_OFFSET, N_FURTHER_WEIGHTS, AT_NOISE = N_FURTHER_WEIGHTS };
enum { SUM_LOSS = N_FURTHER_WEIGHTS, SUM_WEIGHTS, SUM_ROWS = SUM_WEIGHTS + 2, N_FURTHER = SUM_ROWS + 2 };

typedef struct {
    Run *run;
    const Model *model;
    size_t first, second, n_means;
    double slope, intercept; /* from f to the first class's log odds */
    Scaling scaling;         /* the term's, with only the centres that are subtracted */
    bool is_centred;
    Points means;
    Columns columns;
} MeansPair;

/* The means are those of the model's first term, which must be radial. They are laid out to suit `data`. */
bool means_pair_open(Run *run, Arena *arena, const Model *model, const Dataset *data, size_t number, MeansPair *pair);

/* The model's coefficient for one of the pair's means. */
double *means_pair_coefficient(const MeansPair *pair, size_t mean);

/* The rows of the pair's classes. */
typedef struct {
    size_t count;
    Row *rows;
    double *targets; /* a regression's values; else 1 for the first class, and 0 */
    double *weights;
    double *others;  /* the other terms' values */
    double *values;  /* f, as last summed */
    Points *batches; /* the rows in the means' units and format, a task's share in each */
} PairRows;

bool pair_rows_take(const MeansPair *pair, Arena *arena, const Dataset *data, PairRows *rows);

/* The loss's slopes come first, and then the loss, and each class's weight and rows. */
bool pair_rows_sum(const MeansPair *pair, const PairRows *rows, const double *point, double *sums);

/* All the rows: at hand, or else behind a function that gives their sums. */
typedef struct {
    const Dataset *data;
    accgen_summer summer;
    void *user;
} AllRows;

bool all_rows_ask(const MeansPair *pair, AllRows all, const double *point, size_t size, double *sums);

/* Returns the loss of a row of weight 1, and sets its slope in f. */
double loss_at(const MeansPair *pair, const double *point, double target, double value, double *slope);

/* Of the loss in f, for a row of weight 1. */
double loss_curvature(const MeansPair *pair, const double *point, double target, double value);

/* Fills a line for each of the listed rows, which rise, with what the point's weights multiply. */
bool pair_rows_design(const MeansPair *pair, const PairRows *rows, const size_t *picks, const Lines *design);

#endif
