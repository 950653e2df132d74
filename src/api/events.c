/* The public calls that describe the library and its events. */
#include "base/run.h"
#include "kernel/simd/simd.h"

#include <math.h>
#include <string.h>

const char *accgen_version(void) {
    return ACCGEN_VERSION;
}

const char *accgen_simd(void) {
    const Simd *simd = simd_chosen();
    return simd ? simd->name : NULL;
}

accgen_event_kind accgen_event_get_kind(const accgen_event *event) {
    return event->kind;
}

const char *accgen_event_text(const accgen_event *event) {
    return event->text;
}

double accgen_event_number(const accgen_event *event, const char *name) {
    for (size_t i = 0; i < event->n_numbers; i++)
        if (strcmp(event->numbers[i].name, name) == 0)
            return event->numbers[i].value;
    return NAN;
}
