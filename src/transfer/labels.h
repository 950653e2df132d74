/* The sources' labels beside the target's. */
#ifndef ACCGEN_TRANSFER_LABELS_H
#define ACCGEN_TRANSFER_LABELS_H

#include "transfer/method.h"

typedef struct {
    int32_t *labels; /* rising */
    size_t count;
} Labels;

/* Every label that a source has, after mapping. */
bool labels_of_sources(Run *run, Arena *arena, const Request *request, Labels *known);

/* Says which classes are shared, new, and known only to the sources. */
bool report_classes(Run *run, const Request *request, const Classes *classes);

#endif
