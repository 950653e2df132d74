/* One SVR in place of a weighted sum of regression sources. */
#ifndef ACCGEN_TRANSFER_MIX_CONDENSE_H
#define ACCGEN_TRANSFER_MIX_CONDENSE_H

#include "fit/plan.h"
#include "transfer/request.h"

/* It is fitted to the sum's values at some of the plan's rows and of the sources' vectors, within the budget of carried
 * rows. It has the plan's scaling, and lives in `arena`. */
bool condense_sources(Run *run, Arena *arena, const Request *request, const Plan *plan, const double *mix,
                      Model *condensed);

#endif
