/* A method turns the target's rows and the sources into a plan for the trainer. */
#ifndef ACCGEN_TRANSFER_METHODS_METHOD_H
#define ACCGEN_TRANSFER_METHODS_METHOD_H

#include "blend/blending.h"
#include "fit/fit.h"
#include "transfer/request.h"
#include "tune/search.h"

typedef enum {
    OWN_POSITIVE,
    OWN_NOT_NEGATIVE,
    OWN_LIMIT,
    OWN_SHARE,
    OWN_COUNT,
    OWN_POSITIVE_COUNT,
    OWN_SWITCH
} OwnType;

typedef struct {
    const char *name;
    OwnType type;
    double usual;
    const char *help;
    const char *usual_text; /* where the default is a rule, and `usual` is NaN */
} OwnOption;

typedef struct Method {
    const char *name;
    /* NULL, or chooses among the sources and adds rows, in a plan that has the data's rows and is not yet scaled. */
    bool (*select)(Run *run, Arena *arena, const Request *request, Plan *plan);
    /* NULL, or completes the scaled plan: how its pairs are posed and solved. */
    bool (*plan)(Run *run, Arena *arena, const Request *request, Plan *plan);
    /* NULL, or says what it found, once the sources are settled. */
    void (*report)(Run *run, const Request *request, const Plan *plan);
    /* NULL, or narrows the search for its settings, or moves its start. */
    void (*suit_search)(const Request *request, const Plan *plan, SearchTask *task);
    /* NULL for an SVM. Otherwise all that follows `select`: nothing is scaled, tuned or blended for it. */
    Model *(*learn)(Run *run, const Request *request, const Blending *blending);
    /* NULL, or adds to the model what must come after its rows are blended. */
    bool (*complete)(Run *run, const Request *request, Model *model);
    /* NULL, or says why it cannot train on this request; NULL if it can. */
    const char *(*objection)(const Request *request);
    OwnOption options[OWN_OPTIONS];
    bool has_method_param; /* its first option is plan->method_param */
    bool is_automatic;     /* it tunes whatever is not given */
    bool takes_any_rows;   /* its model needs no single row, so a sample may stand in for the rows */
    bool blends;           /* unless it is told not to */
    bool has_no_cost, fixes_gamma, ignores_columns;
    size_t most_rows; /* in a pair of classes; 0 for any number */
} Method;

/* A `report` that gives each source's evidence and weight. */
void report_weights(Run *run, const Request *request, const Plan *plan);

#endif
