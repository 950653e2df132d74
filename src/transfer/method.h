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

typedef struct {
    const char *name;
    /* Completes a plan that has the target's rows and a record for each source. It must call plan_scale. */
    bool (*plan)(Run *run, Arena *arena, const Request *request, Plan *plan);
} Method;

extern const Method METHOD_NONE, METHOD_ACCGEN;

/* The methods in a fixed order; NULL past the last. */
const Method *method_at(size_t index);

#endif
