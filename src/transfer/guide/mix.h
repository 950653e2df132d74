/* The sources that guide auto, as parts of one function in the model's classes. */
#ifndef ACCGEN_TRANSFER_GUIDE_MIX_H
#define ACCGEN_TRANSFER_GUIDE_MIX_H

#include "transfer/guide/support.h"

/* How a source enters the model. That is settled before the fit, so that the fit corrects any loss from it. */
typedef enum {
    ENTRY_BASIS,    /* its basis becomes the model's */
    ENTRY_COPIED,   /* its terms stand beside the basis */
    ENTRY_RENEWED,  /* the terms that it has carried do, and its basis is imitated. So a chain does not grow. */
    ENTRY_IMITATED, /* by weights on the basis, since it holds rows, is too large, or is no sum of its terms */
} Entry;

typedef struct {
    size_t number; /* among the request's sources */
    const Support *support;
    const Match *match;
    ClassMap map; /* with its weight in each class, and for a value over the data's spread */
    Entry entry;
} MixPart;

typedef struct {
    size_t count;
    MixPart *parts;    /* the leading one first */
    double *offsets;   /* per output */
    size_t n_copied;   /* vectors */
    double narrowness; /* from 0 to 1: the share of imitated SVMs, times how far those are from linear */
} Mix;

/* The plan has all the model's classes, and the support was weighed on its own ones. */
bool mix_form(Run *run, Arena *arena, const Request *request, const Plan *plan, const Training *training,
              const Support *support, Mix *mix);

/* Adds its values on the rows. */
bool mix_add_values(Run *run, const Mix *mix, const Row *rows, const Lines *values);

#endif
