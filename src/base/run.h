/* One call into the library: its first failure, its threads, its listener and its locale.
 * Internal functions return false on failure, and leave the cause here. */
#ifndef ACCGEN_BASE_RUN_H
#define ACCGEN_BASE_RUN_H

#include "accgen.h"
#include "base/arena.h"
#include "base/pool.h"
#include "base/system.h"

#include <stdarg.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

typedef struct {
    const char *name;
    double value;
} NamedNumber;

struct accgen_event {
    accgen_event_kind kind;
    const char *text;
    const NamedNumber *numbers;
    size_t n_numbers;
};

typedef struct {
    size_t threads; /* 0 for all that are allowed */
    accgen_listener listener;
    void *user;
} RunSettings;

enum { MOST_EVENT_BYTES = 1024, MOST_WARNING_KINDS = 16, WARNINGS_PER_KIND = 5 };

/* Warnings from one format. The first few different ones are passed on, and the rest are counted. */
typedef struct {
    const char *format;
    accgen_event_kind kind;
    size_t n_said, n_held;
    uint64_t hashes[WARNINGS_PER_KIND];
    char example[MOST_EVENT_BYTES]; /* one that was held */
} Repeats;

typedef struct {
    RunSettings settings;
    int n_mutes;      /* of the calling thread: above 0, notes and warnings reach no one */
    Repeats *repeats; /* per kind; NULL until the first warning */
    accgen_error *error;
    atomic_int status;
    Pool pool;
    pthread_t caller;
    LocaleSwitch locale;
    atomic_llong billionths_done;
    double next_report; /* in seconds */
} Run;

/* Puts the calling thread in the C locale until run_end, which must follow even if this fails. */
bool run_begin(Run *run, const RunSettings *settings, accgen_error *error);
accgen_status run_end(Run *run);

/* Records a failure, unless there is one already. Any thread may call it. */
PRINTF_LIKE(3) void run_record(Run *run, accgen_status status, const char *format, ...);
/* The same as an expression that is false. */
#define RUN_FAIL(...) (run_record(__VA_ARGS__), false)

static inline bool run_ok(Run *run) {
    return atomic_load(&run->status) == ACCGEN_OK;
}

static inline bool run_out_of_memory(Run *run) {
    return RUN_FAIL(run, ACCGEN_ERR_MEMORY, "out of memory");
}

/* Whether everything taken from the arena so far was granted. */
static inline bool run_granted(Run *run, const Arena *arena) {
    return !arena->failed || run_out_of_memory(run);
}

/* A zeroed object whose first member is the arena that it lives in. NULL on failure. */
void *run_new_object(Run *run, size_t size);

/* Runs the tasks on the call's threads. False if anything has failed. */
bool run_tasks(Run *run, size_t count, Task task, void *context);

/* Has the system back a large array of an arena now, on all threads. Otherwise the first thread to touch a huge page
 * clears it while the others wait. The array's contents stay as they are. */
void run_populate(Run *run, void *items, size_t bytes);

/* Long loops call this, on any thread: it reports progress, and is false once the call has failed or is cancelled. */
bool run_continues(Run *run);
/* Counts `fraction` of the whole call as done. */
void run_advance(Run *run, double fraction);

/* Events reach the listener only from the calling thread. */
void run_emit(Run *run, accgen_event_kind kind, const NamedNumber *numbers, size_t count);
PRINTF_LIKE(3) void run_say(Run *run, accgen_event_kind kind, const char *format, ...);

/* What a task's own run has said, to be passed on in the tasks' order. Starts as zeros. */
typedef struct {
    Arena arena;
    accgen_event *events;
    size_t count, room;
} HeldEvents;

/* A listener, whose user is those. It keeps only texts, and cancels if memory fails. */
int hold_event(const accgen_event *event, void *user);
/* Frees them too. */
void run_pass_on(Run *run, HeldEvents *held);

/* Between these, what is found on the way to a result is not said. They nest. */
static inline void run_mute(Run *run) {
    run->n_mutes++;
}

static inline void run_unmute(Run *run) {
    run->n_mutes--;
}

/* vsnprintf for text that quotes users' files and names, whose control characters must not reach a terminal. */
void format_line(char *text, size_t size, const char *format, va_list arguments);

/* The same into an array, from the arguments after a function's `format`. */
#define FORMAT_ARGUMENTS(array, format)                                                                                \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        format_line(array, sizeof(array), format, arguments);                                                          \
        va_end(arguments);                                                                                             \
    } while (0)

double seconds_now(void);

#endif
