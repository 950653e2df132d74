/* A source seen through the target's classes. Classes match by label, never by position. */
#ifndef ACCGEN_TRANSFER_MATCH_H
#define ACCGEN_TRANSFER_MATCH_H

#include "predict/predictor.h"
#include "transfer/request.h"

typedef struct {
    const Source *source;
    size_t *target_of; /* per class of the source: the target's class, or NO_CLASS */
    size_t *joined;    /* the source's classes, grouped by the target's class that they stand for */
    size_t *join_starts;
    size_t shared;    /* the target's classes that it knows */
    size_t *starts;   /* the target's class c has the vectors listed from starts[c] to starts[c + 1] - 1 */
    size_t *vectors;  /* their numbers among the source's points */
    size_t *class_of; /* their classes in the source */
    Row *rows;        /* their values, in the data's units */
} Match;

/* One match per source, or NULL on failure. */
Match *match_sources(Run *run, Arena *arena, const Request *request, const Classes *classes);

static inline size_t match_size(const Match *match, size_t c) {
    return match->starts[c + 1] - match->starts[c];
}

/* How many of the source's classes stand for the target's class c. */
static inline size_t match_joined(const Match *match, size_t c) {
    return match->join_starts[c + 1] - match->join_starts[c];
}

/* Whether it has vectors of the class. One whose vectors are weights only needs the label. */
static inline bool match_knows(const Match *match, size_t c) {
    return (match->source->has_points ? match_size(match, c) : match_joined(match, c)) > 0;
}

/* SOURCE_USED, or why no method can use the source's vectors. */
Outcome match_outcome(const Match *match);

/* The size of a listed vector's coefficient against one of the target's classes. */
double match_strength(const Match *match, size_t listed, size_t against);

/* From a row's values, how far the source favours the target's class a over b. Of several classes that stand for one,
 * the strongest speaks. */
double match_margin(const Match *match, const double *values, size_t a, size_t b);

#endif
