/* Classes that only the sources know. All their vectors join the data as ordinary rows. */
#ifndef ACCGEN_TRANSFER_METHODS_KEEP_H
#define ACCGEN_TRANSFER_METHODS_KEEP_H

#include "transfer/sources/request.h"
#include "tune/search.h"

/* Adds the classes to the plan, as yet without rows. */
bool keep_classes(Run *run, Arena *arena, const Request *request, Plan *plan);
bool keep_vectors(Run *run, Arena *arena, const Request *request, Plan *plan);

/* No row of a kept class can be held out, so a search cannot see harm to them. Their vectors need the gamma that they
 * were found with, and a C that allows their coefficients. */
void keep_limit_search(const Request *request, Plan *plan, SearchTask *task);

#endif
