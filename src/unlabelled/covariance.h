/* What an update may have to learn about a sample's rows, as the covariance of its correction between them. */
#ifndef ACCGEN_UNLABELLED_COVARIANCE_H
#define ACCGEN_UNLABELLED_COVARIANCE_H

#include "kernel/lines.h"
#include "unlabelled/beliefs.h"

/* A level, a trend, a local part, and a part that follows chains of near neighbours. */
bool covariance_of_rows(Run *run, Arena *arena, const PoolSample *sample, size_t n_classes, Lines *covariance);

/* Adds an unknown factor on the beliefs' log odds, with so much variance at a usual row. */
bool covariance_add_slope(Run *run, const Beliefs *beliefs, double variance, const Lines *covariance);

#endif
