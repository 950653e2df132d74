/* A source as a function on the data's own pairs of classes. */
#ifndef ACCGEN_TRANSFER_MIX_SOURCE_VALUES_H
#define ACCGEN_TRANSFER_MIX_SOURCE_VALUES_H

#include "transfer/match.h"

/* The source in the data's classes and signs. Where several of its classes stand for one, their functions are averaged.
 * It borrows the source's vectors. */
bool source_project(Arena *arena, const Match *match, size_t n_classes, Model *projected);

/* values[pair_entry] gets s(x) for each of the plan's rows, which above 0 favours the pair's first class. */
bool source_evaluate(Run *run, const Model *projected, const Plan *plan, double *values);

#endif
