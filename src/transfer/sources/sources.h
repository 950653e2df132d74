/* The earlier models that a new one learns from. */
#ifndef ACCGEN_TRANSFER_SOURCES_SOURCES_H
#define ACCGEN_TRANSFER_SOURCES_SOURCES_H

#include "base/settings.h"
#include "model/model.h"

#include <sys/types.h>

typedef struct {
    const Model *model;
    Model *owned; /* the same, or NULL if it is borrowed */
    const char *name;
    bool trusted;
    bool has_data_labels;   /* so that no map applies to it */
    Outcome flaw;           /* SOURCE_USED, or why its vectors are of no use */
    bool lacks_features;    /* that the data has, so that its scaling would drop them */
    const Features *shared; /* those of the columns that both it and the data have; NULL for all */
    dev_t device;           /* with the inode, the file that it came from; 0 and 0 for none */
    ino_t inode;
} Source;

/* The data's label that one of its classes stands for. */
static inline int32_t source_label(const Source *source, const Settings *settings, size_t c) {
    return source->has_data_labels ? source->model->labels[c] : mapped_label(settings, source->model->labels[c]);
}

/* Whether its vectors can stand in for training rows. */
static inline bool source_has_rows(const Source *source) {
    return source->flaw == SOURCE_USED && !source->model->terms->holds_weights;
}

struct accgen_sources {
    Arena arena;
    size_t count, room;
    Source *list;
};
typedef accgen_sources Sources;

/* Copies the name. */
bool sources_add(Run *run, Sources *sources, Source source);
/* Files, and folders of them. A source is named after its file, without the folders. */
bool sources_load(Run *run, Sources *sources, const char *const *paths, size_t count, bool trusted);
void sources_free(Sources *sources);

#endif
