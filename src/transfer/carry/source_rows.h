/* The sources' vectors that join the training rows: all those of kept classes, which only the sources know, and those
 * that are carried for the classes that both have. */
#ifndef ACCGEN_TRANSFER_CARRY_SOURCE_ROWS_H
#define ACCGEN_TRANSFER_CARRY_SOURCE_ROWS_H

#include "transfer/measure/evidence.h"
#include "tune/search.h"

/* Adds the classes that only the usable sources know to the plan. With `as_rows` their points join its rows, and a
 * class without any cannot be kept. */
bool keep_classes(Run *run, Arena *arena, const Request *request, bool as_rows, Plan *plan);

/* The same from the sources that the plan's records use, or from all or none if the option `keep` says so. It refuses a
 * plan that is left with one class. */
bool keep_classes_of_used(Run *run, Arena *arena, const Request *request, bool as_rows, Plan *plan);

/* No row of a kept class can be held out, so a search cannot see harm to them. Their vectors need the gamma that they
 * were found with, and a C that allows their coefficients. */
void keep_limit_search(const Request *request, Plan *plan, SearchTask *task);

/* The budget is shared among the sources by their weights, best first, and equally among a source's fitting
 * classes. Equal rows come once. A source that gets nothing in is marked as surplus. */
bool carry_vectors(Run *run, Arena *arena, const Request *request, const Match *matches, const Evidence *evidence,
                   Plan *plan);

#endif
