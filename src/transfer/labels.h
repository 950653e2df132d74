/* The sources' labels beside the target's. */
#ifndef ACCGEN_TRANSFER_LABELS_H
#define ACCGEN_TRANSFER_LABELS_H

#include "transfer/request.h"

typedef struct {
    int32_t *labels; /* rising */
    size_t count;
} Labels;

/* Every label that a source has, after mapping. */
bool labels_of_sources(Run *run, Arena *arena, const Request *request, Labels *known);

/* A label as the data, a map or a source spells it. */
Spelling spell_label(const Request *request, int32_t label);
/* Gives the plan the names of those classes whose labels are not just their digits. */
bool name_classes(Run *run, Arena *arena, const Request *request, Plan *plan);

/* Says which classes are shared, new, and known only to the sources. */
bool report_classes(Run *run, const Request *request, const Classes *classes, bool keeps);

/* Warns of a map whose label no source has. */
void check_maps(Run *run, const Request *request);

#endif
