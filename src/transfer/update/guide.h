/* What the sources together say of each pair of classes, as log odds. */
#ifndef ACCGEN_TRANSFER_UPDATE_GUIDE_H
#define ACCGEN_TRANSFER_UPDATE_GUIDE_H

#include "transfer/measure/evidence.h"

/* Fewer rows may well miss a drift, so their showing none counts for less. */
enum { ROWS_TO_SHOW_DRIFT = 25 };

/* What the data's labels say of one source's values. */
typedef struct {
    double log_factor;  /* Bayes' factor against knowing only the classes' shares; NaN if the source has no say */
    double slope;       /* what its values are best multiplied by */
    bool is_same_place; /* the rows show no drift from the source's */
    bool *fits;         /* per class of the data's own */
} Support;

/* `own` has a sample of the data's own rows. A source that the labels contradict gets that as its outcome. NULL on
 * failure. */
Support *support_weigh(Run *run, Arena *arena, const Request *request, const Plan *own, const Evidence *evidence);

typedef struct {
    Model *models;                  /* per source, in the plan's classes; without terms unless it has a part */
    double *parts;                  /* per pair, then source: the factor of that model in the guide */
    double *shares;                 /* per source: its share in all of it */
    bool *covers;                   /* per pair */
    double *values;                 /* by pair_entry */
    double error;                   /* the part of the rows that it takes for another class in some pair */
    const Source *lead;             /* the one with the greatest share, or NULL if there is no guide */
    bool is_log_odds;               /* as the sources gave them, and not by a slope that was fitted here */
    bool is_trusted, is_same_place; /* the latter is the lead's */
} Guide;

bool guide_form(Run *run, Arena *arena, const Request *request, const Plan *own, const Support *support, Guide *guide);

#endif
