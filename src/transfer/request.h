/* What one training is asked to do. */
#ifndef ACCGEN_TRANSFER_REQUEST_H
#define ACCGEN_TRANSFER_REQUEST_H

#include "fit/plan.h"
#include "learn/sample.h"
#include "transfer/sources/sources.h"

/* What a method keeps between its trainings on parts of the same data. Starts as {0}. */
typedef struct {
    Arena arena;
    void *kept;
} MethodCache;

typedef struct {
    const Dataset *data;
    const Source *sources;
    size_t n_sources;
    const Settings *settings;
    double progress;             /* its part of the call's */
    const struct Method *method; /* NULL for the one that the settings ask for */
    bool in_fold;                /* the model is only scored, and needs nothing for its reports or its file */
    MethodCache *cache;          /* or NULL */
    const LargeTable *table;     /* NULL unless the data is only a sample of it */
} Request;

/* `sources` may be NULL. */
static inline Request request_of(const Dataset *data, const Sources *sources, const Settings *settings) {
    return (Request){data, sources ? sources->list : NULL, sources ? sources->count : 0, settings, 1};
}

/* Fits a request to its type of SVM: marks the sources of other types, and data that has no classes. The copies of
 * those live in `arena`. */
bool request_suit_type(Run *run, Arena *arena, Request *request);

/* With no labels to go by: as the settings say, or else as the sources are. Classifiers come first, and count as C-SVC.
 */
int type_of_unlabelled(const Settings *settings, const Source *sources, size_t count);

#endif
