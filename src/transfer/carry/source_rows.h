/* The sources' vectors that join the training rows: all those of kept classes, which only the sources know, and those
 * that auto carries. */
#ifndef ACCGEN_TRANSFER_CARRY_SOURCE_ROWS_H
#define ACCGEN_TRANSFER_CARRY_SOURCE_ROWS_H

#include "transfer/measure/evidence.h"
#include "tune/search.h"

/* Adds the kept classes to the plan, as yet without rows. */
bool keep_classes(Run *run, Arena *arena, const Request *request, Plan *plan);
bool keep_vectors(Run *run, Arena *arena, const Request *request, Plan *plan);

/* No row of a kept class can be held out, so a search cannot see harm to them. Their vectors need the gamma that they
 * were found with, and a C that allows their coefficients. */
void keep_limit_search(const Request *request, Plan *plan, SearchTask *task);

/* For auto. The budget is shared among the sources by their weights, best first, and equally among a source's fitting
 * classes. Equal rows come once. A source that gets nothing in is marked as surplus. */
bool carry_vectors(Run *run, Arena *arena, const Request *request, const Match *matches, const Evidence *evidence,
                   Plan *plan);

#endif
