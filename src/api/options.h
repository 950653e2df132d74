#ifndef ACCGEN_API_OPTIONS_H
#define ACCGEN_API_OPTIONS_H

#include "base/run.h"
#include "base/settings.h"

struct accgen_options {
    Arena arena;
    Settings settings;
    accgen_listener listener;
    void *user;
};

/* The options' settings, or the defaults for NULL. */
Settings settings_of(const accgen_options *options);

/* run_begin with the options' threads and listener. */
bool call_begin(Run *run, const accgen_options *options, accgen_error *error);

/* Fails if a pointer that the caller had to give is NULL. */
static inline bool call_has(Run *run, const void *pointer, const char *name) {
    return pointer || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "%s is NULL", name);
}

/* Ends a call that has made a dataset, or NULL. */
accgen_status hand_over_dataset(Run *run, accgen_dataset *data, accgen_dataset **out);

#endif
