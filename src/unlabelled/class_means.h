/* What the means of the guessed classes say of each row: a step of k-means, from squared distances alone. */
#ifndef ACCGEN_UNLABELLED_CLASS_MEANS_H
#define ACCGEN_UNLABELLED_CLASS_MEANS_H

#include "unlabelled/beliefs.h"

bool answer_by_means(Run *run, const PoolSample *sample, const size_t *guesses, const Beliefs *answers);

#endif
