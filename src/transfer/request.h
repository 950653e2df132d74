/* What one training is asked to do. */
#ifndef ACCGEN_TRANSFER_REQUEST_H
#define ACCGEN_TRANSFER_REQUEST_H

#include "fit/plan.h"
#include "transfer/sources/sources.h"

/* |w| of each source for each pair of these classes. It costs the square of a source's vectors, so folds share it. */
typedef struct {
    Arena arena;
    Classes classes; /* only their labels */
    double *values;  /* per source, then pair; NaN until measured */
} SourceLengths;

typedef struct {
    const Dataset *data;
    const Source *sources;
    size_t n_sources;
    const Settings *settings;
    bool in_fold;                /* what is found on part of the rows is not reported */
    double progress;             /* its part of the call's */
    double options[OWN_OPTIONS]; /* those that the method declares */
    bool adapts;                 /* the data's classes are guesses, or most are */
    SourceLengths *lengths;      /* or NULL; starts as {0} */
    size_t n_sampled;            /* 0, or only this many first rows are a fair sample; the others were picked as hard */
    const Model *last;           /* or NULL: a model of fewer of the rows, from which the solver starts */
} Request;

/* `sources` may be NULL. */
static inline Request request_of(const Dataset *data, const Sources *sources, const Settings *settings) {
    return (Request){data, sources ? sources->list : NULL, sources ? sources->count : 0, settings, false, 1};
}

/* Fits a request to its type of SVM: marks the sources of other types, and data that has no classes. The copies of
 * those live in `arena`. */
bool request_suit_type(Run *run, Arena *arena, Request *request);

#endif
