/* The earlier models that a new one learns from. */
#ifndef ACCGEN_TRANSFER_SOURCES_SOURCES_H
#define ACCGEN_TRANSFER_SOURCES_SOURCES_H

#include "transfer/sources/source.h"

/* Where a source came from. All is 0 for one that the caller lent. */
typedef struct {
    const char *path; /* while it is loaded */
    Model *model;
    FileStatus status;
} SourceFile;

struct accgen_sources {
    Arena arena;
    size_t count, room, file_room;
    Source *list;
    SourceFile *files; /* per source */
};
typedef accgen_sources Sources;

/* Borrows the model, and copies the name. */
bool sources_add(Run *run, Sources *sources, const Model *model, const char *name, bool trusted);
bool sources_add_scores(Run *run, Sources *sources, const char *const *columns, size_t count, const char *name,
                        bool trusted);
/* NULL past the last, and for scores. */
const Model *sources_model(const Sources *sources, size_t index);
/* Files, and folders of them. A source is named after its file, without the folders. */
bool sources_load(Run *run, Sources *sources, const char *const *paths, size_t count, bool trusted);
void sources_free(Sources *sources);

#endif
