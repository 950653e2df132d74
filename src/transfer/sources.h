/* The earlier models that a new one learns from. */
#ifndef ACCGEN_TRANSFER_SOURCES_H
#define ACCGEN_TRANSFER_SOURCES_H

#include "model/model.h"

typedef struct {
    const Model *model;
    Model *owned; /* the same, or NULL if it is borrowed */
    const char *name;
} Source;

struct accgen_sources {
    Arena arena;
    size_t count, room;
    Source *list;
};
typedef accgen_sources Sources;

bool sources_add(Run *run, Sources *sources, const Model *model, const char *name);
/* Files, and folders of them. A source is named after its file, without the folders. */
bool sources_load(Run *run, Sources *sources, const char *const *paths, size_t count);
void sources_free(Sources *sources);

#endif
