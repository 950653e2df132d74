/* The sources' vectors that join the training rows: all those of kept classes, which only the sources know, and those
 * that auto carries. */
#ifndef ACCGEN_TRANSFER_CARRY_SOURCE_ROWS_H
#define ACCGEN_TRANSFER_CARRY_SOURCE_ROWS_H

#include "transfer/measure/evidence.h"
#include "tune/search.h"

/* Adds the classes that only the usable sources know to the plan, and their points as rows. With `needs_points`, a
 * class without any cannot be kept. */
bool keep_classes(Run *run, Arena *arena, const Request *request, bool needs_points, Plan *plan);

/* No row of a kept class can be held out, so a search cannot see harm to them. Their vectors need the gamma that they
 * were found with, and a C that allows their coefficients. */
void keep_limit_search(const Request *request, Plan *plan, SearchTask *task);

/* For auto. The budget is shared among the sources by their weights, best first, and equally among a source's fitting
 * classes. Equal rows come once. A source that gets nothing in is marked as surplus. */
bool carry_vectors(Run *run, Arena *arena, const Request *request, const Match *matches, const Evidence *evidence,
                   Plan *plan);

#endif
