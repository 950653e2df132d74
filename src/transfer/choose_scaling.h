/* Chooses the scaling that a new model works in. */
#ifndef ACCGEN_TRANSFER_CHOOSE_SCALING_H
#define ACCGEN_TRANSFER_CHOOSE_SCALING_H

#include "transfer/request.h"

/* Sets the plan's scaling and applies it. Unless the settings name one, it is none if a source has none, the sources'
 * if all have the same, and else standard over the plan's rows and their points. A source counts unless the plan has
 * passed it over. Without sources it is standard for a table. `must_match` takes the sources' whatever it leaves out.
 */
bool choose_scaling(Run *run, Arena *arena, const Request *request, bool must_match, Plan *plan);

/* The kind that it chooses when no source counts. */
ScalingKind scaling_without_sources(const Request *request);

#endif
