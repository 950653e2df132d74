#include "base/run.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double REPORT_INTERVAL = 0.05;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void poll_while_waiting(void *run) {
    run_continues(run);
}

bool run_begin(Run *run, const RunSettings *settings, accgen_error *error) {
    *run = (Run){.error = error, .caller = pthread_self(), .next_report = seconds_now() + REPORT_INTERVAL};
    if (settings)
        run->settings = *settings;
    pool_open(&run->pool, run->settings.threads, poll_while_waiting, run);
    return locale_use_c(&run->locale) || run_out_of_memory(run);
}

/* The call's result stands by now, so the listener cannot cancel it. */
static void say_repeats(const Run *run) {
    for (const Repeats *repeats = run->repeats; repeats < run->repeats + MOST_WARNING_KINDS; repeats++) {
        if (repeats->n_held == 0 || atomic_load(&run->status) == ACCGEN_CANCELLED)
            continue;
        char text[MOST_EVENT_BYTES + 64];
        snprintf(text, sizeof text, "and %zu more like this: %s", repeats->n_held, repeats->example);
        run->settings.listener(&(accgen_event){.kind = repeats->kind, .text = text}, run->settings.user);
    }
}

accgen_status run_end(Run *run) {
    pool_close(&run->pool);
    locale_restore(&run->locale);
    if (run->repeats)
        say_repeats(run);
    free(run->repeats);
    return (accgen_status)atomic_load(&run->status);
}

void format_line(char *text, size_t size, const char *format, va_list arguments) {
    vsnprintf(text, size, format, arguments);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7f)
            *text = '?';
}

void run_record(Run *run, accgen_status status, const char *format, ...) {
    int expected = ACCGEN_OK;
    if (!atomic_compare_exchange_strong(&run->status, &expected, (int)status) || !run->error)
        return;
    FORMAT_ARGUMENTS(run->error->message, format);
}

void *run_new_object(Run *run, size_t size) {
    Arena arena = {0}, *object = arena_array(&arena, 1, size);
    if (run_granted(run, &arena))
        *object = arena;
    return object;
}

bool run_tasks(Run *run, size_t count, Task task, void *context) {
    pool_run(&run->pool, count, task, context);
    return run_ok(run);
}

static bool is_heard(const Run *run) {
    return run->settings.listener && pthread_equal(pthread_self(), run->caller);
}

static void deliver(Run *run, const accgen_event *event) {
    if (!is_heard(run) || !run_ok(run))
        return;
    locale_restore(&run->locale);
    int stop = run->settings.listener(event, run->settings.user);
    if (!locale_use_c(&run->locale))
        run_out_of_memory(run);
    if (stop)
        run_record(run, ACCGEN_CANCELLED, "cancelled");
}

void run_emit(Run *run, accgen_event_kind kind, const NamedNumber *numbers, size_t count) {
    deliver(run, &(accgen_event){.kind = kind, .text = "", .numbers = numbers, .n_numbers = count});
}

static bool is_repeat(Run *run, accgen_event_kind kind, const char *format, const char *text) {
    run->repeats = run->repeats ? run->repeats : calloc(MOST_WARNING_KINDS, sizeof(Repeats));
    if (!run->repeats)
        return false;
    Repeats *repeats = run->repeats;
    while (repeats->format && repeats->format != format)
        if (++repeats == run->repeats + MOST_WARNING_KINDS)
            return false;
    repeats->format = format;
    repeats->kind = kind;
    uint64_t hash = random_hash(text);
    bool is_new = repeats->n_said < WARNINGS_PER_KIND;
    for (size_t i = 0; i < repeats->n_said; i++)
        is_new &= repeats->hashes[i] != hash;
    if (is_new)
        repeats->hashes[repeats->n_said++] = hash;
    else if (repeats->n_held++ == 0)
        snprintf(repeats->example, sizeof repeats->example, "%s", text);
    return !is_new;
}

void run_say(Run *run, accgen_event_kind kind, const char *format, ...) {
    char text[MOST_EVENT_BYTES];
    FORMAT_ARGUMENTS(text, format);
    bool is_said = is_heard(run) && (run->n_mutes == 0 || kind == ACCGEN_EVENT_NOT_CONVERGED);
    if (is_said && run_ok(run) && (kind == ACCGEN_EVENT_NOTE || !is_repeat(run, kind, format, text)))
        deliver(run, &(accgen_event){.kind = kind, .text = text});
}

int hold_event(const accgen_event *event, void *user) {
    HeldEvents *held = user;
    if (!*event->text)
        return 0;
    held->events = arena_grow(&held->arena, held->events, &held->room, held->count + 1, sizeof *event);
    const char *text = arena_text(&held->arena, event->text);
    if (!held->arena.failed)
        held->events[held->count++] = (accgen_event){event->kind, text};
    return held->arena.failed;
}

void run_pass_on(Run *run, HeldEvents *held) {
    for (size_t i = 0; i < held->count && run_granted(run, &held->arena); i++)
        deliver(run, &held->events[i]);
    arena_free(&held->arena);
}

static void populate_page(void *first, size_t page) {
    memory_populate((char *)first + page * HUGE_PAGE, HUGE_PAGE);
}

void run_populate(Run *run, void *items, size_t bytes) {
    HugePages pages = huge_pages_of(items, items ? bytes : 0);
    if (pages.count > 0)
        run_tasks(run, pages.count, populate_page, pages.first);
}

void run_advance(Run *run, double fraction) {
    atomic_fetch_add(&run->billionths_done, (long long)(1e9 * fraction));
}

bool run_continues(Run *run) {
    if (is_heard(run) && seconds_now() >= run->next_report) {
        NamedNumber done = {"fraction", fmin(1, 1e-9 * (double)atomic_load(&run->billionths_done))};
        run_emit(run, ACCGEN_EVENT_PROGRESS, &done, 1);
        run->next_report = seconds_now() + REPORT_INTERVAL;
    }
    return run_ok(run);
}
