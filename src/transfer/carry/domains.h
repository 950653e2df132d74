/* Each source that gives rows is a domain, and the data is domain 0. A domain's function is a part that all share plus
 * a part of its own, so the kernel is K within a domain and sharing f_a f_b K across two, where f is 1 for the data and
 * grows with a source's weight. */
#ifndef ACCGEN_TRANSFER_CARRY_DOMAINS_H
#define ACCGEN_TRANSFER_CARRY_DOMAINS_H

#include "fit/plan.h"

/* A source of this weight or more has f = 1. */
#define FULL_WEIGHT 0.8

/* The odds of sharing for a source that is as good as the data's own domain. */
#define CLOSE_ODDS 20.0

/* Starts as {0}. */
typedef struct {
    size_t count;
    size_t *of_source; /* per source */
    double *weights;   /* per domain */
    double top_weight;
} Domains;

/* Takes the sources that the plan's records use. The domains become its context, and the odds of sharing its method's
 * parameter. */
bool domains_form(Run *run, Arena *arena, Domains *domains, double odds, Plan *plan);

#endif
