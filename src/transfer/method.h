/* A method turns the target's rows and the sources into a plan for the trainer. */
#ifndef ACCGEN_TRANSFER_METHOD_H
#define ACCGEN_TRANSFER_METHOD_H

#include "model/plan.h"
#include "transfer/sources.h"

typedef struct {
    const Dataset *data;
    const Source *sources;
    size_t n_sources;
    const Settings *settings;
    bool in_fold; /* what is found on part of the rows is not reported */
    double share; /* of the call's progress */
} Request;

/* `sources` may be NULL. */
static inline Request request_of(const Dataset *data, const Sources *sources, const Settings *settings) {
    return (Request){data, sources ? sources->list : NULL, sources ? sources->count : 0, settings, false, 1};
}

typedef struct {
    const char *name;
    /* Completes a plan that has the target's rows and a record for each source. It must call plan_scale. */
    bool (*plan)(Run *run, Arena *arena, const Request *request, Plan *plan);
    bool is_automatic; /* it tunes, and balances the classes, unless told otherwise */
} Method;

extern const Method METHOD_NONE, METHOD_ACCGEN, METHOD_AUTO;

/* The methods in a fixed order; NULL past the last. */
const Method *method_at(size_t index);

#endif
