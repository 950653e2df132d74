/* The rows that auto learns from, as its steps need them. */
#ifndef ACCGEN_LEARN_TRAINING_H
#define ACCGEN_LEARN_TRAINING_H

#include "data/folds.h"
#include "fit/plan.h"
#include "learn/likelihood.h"

/* From the data's labels and weights to those of examples. Classes have the level 0 and the spread 1. */
typedef struct {
    double level, spread;
    double least, greatest; /* a value beyond them is wild, and counts as if it lay there */
    double weight;
} Units;

static inline double units_standardise(const Units *units, double value) {
    return ((value < units->least      ? units->least
             : value > units->greatest ? units->greatest
                                       : value) -
            units->level) /
           units->spread;
}

enum { N_FOLDS = 4 };

/* The log share that takes a class out of the sample's likelihood. */
#define ABSENT_CLASS (-30.0)

typedef struct {
    size_t n_outputs;
    Units units;
    double n_rows;      /* of the data, those that are not held included */
    double *stands_for; /* per row of the plan: so many of the data */
    Examples held;      /* the plan's rows, which are weighed so as to stand for all; and then further ones */
    size_t n_own;       /* of those */
    Examples sample;    /* of those, for the steps whose time grows with the cube of the rows */
    size_t n_sampled;   /* of those, which come before the further ones */
    size_t *origins;    /* per such example: its row in the plan */
    double *log_shares; /* per output: what the sample's shares of the classes add to its function */
    Folds folds;        /* of the sample */
    bool has_keys;      /* rows are not independent, or later ones may differ */
} Training;

/* `shares` is NULL, or per row of the data the share of its class that the data holds. It warns of wild values. */
bool training_of_plan(Run *run, Arena *arena, const Plan *plan, const Dataset *data, const double *shares,
                      uint64_t seed, Training *training);

/* Draws a sample of about so many rows. It has no further examples, and the folds are not its own. False if memory
 * fails. */
bool training_resample(Arena *arena, const Plan *plan, size_t n_wanted, Random *random, Training *training);

/* Adds examples that are no rows of the data, with weights beside the data's. Then it deals the folds. */
bool training_complete(Run *run, Arena *arena, const Plan *plan, const Examples *further, uint64_t seed,
                       Training *training);

#endif
