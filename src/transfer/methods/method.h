/* A method turns the target's rows and the sources into a plan for the trainer. */
#ifndef ACCGEN_TRANSFER_METHODS_METHOD_H
#define ACCGEN_TRANSFER_METHODS_METHOD_H

#include "fit/plan.h"
#include "transfer/sources/sources.h"

typedef struct {
    const Dataset *data;
    const Source *sources;
    size_t n_sources;
    const Settings *settings;
    bool in_fold;    /* what is found on part of the rows is not reported */
    double progress; /* its part of the call's */
} Request;

/* `sources` may be NULL. */
static inline Request request_of(const Dataset *data, const Sources *sources, const Settings *settings) {
    return (Request){data, sources ? sources->list : NULL, sources ? sources->count : 0, settings, false, 1};
}

typedef enum { OWN_POSITIVE, OWN_NOT_NEGATIVE, OWN_COUNT, OWN_SWITCH } OwnType;

typedef struct {
    const char *name;
    OwnType type;
    double usual;
    const char *help;
} OwnOption;

typedef struct {
    const char *name;
    /* Completes a plan that has the target's rows and a record for each source. It must call plan_scale. */
    bool (*plan)(Run *run, Arena *arena, const Request *request, Plan *plan);
    /* NULL, or says why it cannot train on this request; NULL if it can. */
    const char *(*objection)(const Request *request);
    OwnOption options[OWN_OPTIONS];
    bool has_method_param; /* its first option is plan->method_param */
    bool is_automatic;     /* it tunes, and balances the classes, unless told otherwise */
    bool has_no_cost, fixes_gamma, ignores_columns;
    size_t most_rows; /* in a pair of classes; 0 for any number */
} Method;

extern const Method METHOD_NONE, METHOD_AUTO, METHOD_SVMPLUS;

/* The methods in a fixed order; NULL past the last. */
const Method *method_at(size_t index);
size_t method_count(void);
size_t method_number(const Method *method);
/* The one that the settings name, or else the usual one for the request. */
const Method *method_of(const Request *request);

/* One of the method's own options: NaN unless it was given, and its value with the default. */
double given_option(const Method *method, const Settings *settings, size_t option);
double own_option(const Method *method, const Settings *settings, size_t option);

#endif
