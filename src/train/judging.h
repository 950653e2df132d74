/* Only the sources that a model uses may shape it. A source that is skipped is set aside, and all starts again without
 * it: the reading of the table, its columns, the scaling and the plan. */
#ifndef ACCGEN_TRAIN_JUDGING_H
#define ACCGEN_TRAIN_JUDGING_H

#include "transfer/methods/registry.h"

typedef struct {
    Request given;          /* a source that is set aside has its outcome as its flaw */
    SourceRecord *verdicts; /* per source; without a name unless it is set aside */
    size_t n_sampled;       /* 0, or only this many first rows are planned on */
    bool was_heard;         /* what judging warns of is said once */
    /* From judging_plan: */
    const Dataset *read; /* the data, as the sources that are left read it */
    const Dataset *data; /* the same with their columns */
    Request request;     /* that was planned */
} Judging;

/* Judges each source on its own reading of the table, where those can differ. */
bool judging_open(Run *run, Arena *arena, const Request *request, size_t n_sampled, Judging *judging);

/* A plan that skips no source but those that are set aside. */
bool judging_plan(Run *run, Arena *arena, Judging *judging, Plan *plan);

/* Sets aside sources that these records skip, and returns whether there were any. */
bool judging_set_aside(Judging *judging, const Provenance *provenance);

#endif
