/* Probabilities from decision values: a sigmoid per pair (Platt 2000, fitted as by Lin, Lin and Weng 2007), and the
 * second way of Wu, Lin and Weng (2004) to couple the pairs. */
#ifndef ACCGEN_PREDICT_PROBABILITY_H
#define ACCGEN_PREDICT_PROBABILITY_H

#include "model/model.h"

/* P(first class | f) = 1 / (1 + exp(a f + b)) */
typedef struct {
    double a, b;
    bool gave_up; /* its fit, or a solve that it rests on, ran out of steps */
} Sigmoid;

/* The first `n_first` decision values are those of the first class. */
Sigmoid sigmoid_fit(const double *decisions, size_t n_first, size_t count);

/* The doubles that couple_pairs needs. */
static inline size_t coupling_room(size_t n_classes) {
    return n_classes * (n_classes + 1);
}

/* False if it gave up short of its tolerance. */
bool couple_pairs(const Model *model, const double *decisions, double *room, double *probabilities);

#endif
