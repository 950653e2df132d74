/* Whether rows are like those that a model was trained on. No label is needed, and so none that changed is seen. */
#ifndef ACCGEN_PREDICT_DRIFT_H
#define ACCGEN_PREDICT_DRIFT_H

#include "data/dataset.h"
#include "model/model.h"

typedef struct {
    int32_t index;
    double shift;   /* the greatest difference, over the cuts, between the shares of rows above */
    double p_value; /* corrected for the number of tests */
    bool has_moved;
    double mean_before, spread_before, mean, spread;
    double vacated; /* the share of the old rows that lay past a cut which next to no new row passes */
} ColumnDrift;

typedef struct {
    bool from_vectors;   /* the model has no profile, so its vectors stood in for its rows */
    double auc;          /* the chance that a new row is farther from the vectors than an old one; or NaN */
    double p_value;      /* of that */
    double far_share;    /* of rows farther than any in the profile; or NaN */
    double remote_share; /* of rows several times as far as any; or NaN */
    double novel_share;  /* of rows farther than nine in ten of those; or NaN */
    size_t n_columns, n_moved;
    ColumnDrift *columns; /* those that moved most come first */
    bool is_farther, has_drifted;
} Drift;

/* Each of the two tests errs about as often as `significance`. The rows must be in the model's columns. */
bool drift_measure(Run *run, Arena *arena, const Model *model, const Row *rows, size_t count, double significance,
                   Drift *drift);

/* For each row, the percentage of training rows that lie nearer to what the model knows. */
bool predict_novelty(Run *run, const Model *model, const Dataset *data, double *percentages);

#endif
