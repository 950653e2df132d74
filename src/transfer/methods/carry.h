/* Chooses the sources' vectors that join the training rows. */
#ifndef ACCGEN_TRANSFER_METHODS_CARRY_H
#define ACCGEN_TRANSFER_METHODS_CARRY_H

#include "transfer/measure/evidence.h"

/* The budget is shared among the sources by their weights, best first, and equally among a source's fitting classes.
 * Equal rows come once. A source that gets nothing in is marked as surplus. */
bool carry_vectors(Run *run, Arena *arena, const Request *request, const Match *matches, const Evidence *evidence,
                   Plan *plan);

#endif
