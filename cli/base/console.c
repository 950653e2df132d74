#include "base/console.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 40, EVENTS_BEFORE_BAR = 10 };

void printed_close(Printed *printed) {
    if (printed->file)
        fclose(printed->file);
    free(printed->bytes);
    *printed = (Printed){0};
}

const char *printable(const char *text, char *room, size_t size) {
    snprintf(room, size, "%s", text);
    for (char *at = room; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    return room;
}

void print_wrapped(int column, int indent, const char *text) {
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf(column == indent ? "%.*s" : " %.*s", length, word);
        word += length;
    }
    putchar('\n');
}

bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ERROR: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

static void erase_bar(Console *console) {
    if (console->bar_is_drawn)
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + 8, "");
    console->bar_is_drawn = false;
}

static void show_held_warnings(Console *console) {
    fflush(stdout);
    if (console->held.file && printed_collect(&console->held))
        fputs(console->held.bytes, stderr);
}

void console_hold_warnings(Console *console) {
    printed_open(&console->held);
}

void console_release_warnings(Console *console) {
    show_held_warnings(console);
    printed_close(&console->held);
}

static void draw_bar(Console *console, double fraction) {
    if (console->quiet || !console->shows_bar || ++console->progress_events < EVENTS_BEFORE_BAR ||
        !isatty(STDERR_FILENO))
        return;
    if (console->progress_events == EVENTS_BEFORE_BAR)
        show_held_warnings(console);
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(fraction * BAR_WIDTH));
    fprintf(stderr, "\r[%-*s] %3.0f%%", BAR_WIDTH, bar, 100 * fraction);
    console->bar_is_drawn = true;
}

void console_log(Console *console, const char *format, ...) {
    if (console->quiet)
        return;
    erase_bar(console);
    FILE *stream = console->result_on_stdout ? stderr : stdout;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    fputc('\n', stream);
    va_end(arguments);
}

static void log_pair(Console *console, const accgen_event *event) {
    console_log(console, "*\noptimization finished, #iter = %.0f", accgen_event_number(event, "iterations"));
    static const char *const SETTLED[][2] = {{"nu", "nu"}, {"cost", "C"}, {"epsilon", "epsilon"}};
    for (size_t i = 0; i < sizeof SETTLED / sizeof *SETTLED; i++)
        if (!isnan(accgen_event_number(event, SETTLED[i][0])))
            console_log(console, "%s = %f", SETTLED[i][1], accgen_event_number(event, SETTLED[i][0]));
    console_log(console, "obj = %f, rho = %f", accgen_event_number(event, "objective"),
                accgen_event_number(event, "rho"));
    console_log(console, "nSV = %.0f, nBSV = %.0f", accgen_event_number(event, "vectors"),
                accgen_event_number(event, "bounded_vectors"));
}

static int hear(const accgen_event *event, void *user) {
    Console *console = user;
    switch (accgen_event_get_kind(event)) {
    case ACCGEN_EVENT_PROGRESS:
        draw_bar(console, accgen_event_number(event, "fraction"));
        break;
    case ACCGEN_EVENT_NOTE:
        if (!console->hides_notes)
            console_log(console, "%s", accgen_event_text(event));
        break;
    case ACCGEN_EVENT_WARNING:
    case ACCGEN_EVENT_NOT_CONVERGED:
        if (strncmp(console->last_warning, accgen_event_text(event), sizeof console->last_warning - 1) == 0)
            break;
        snprintf(console->last_warning, sizeof console->last_warning, "%s", accgen_event_text(event));
        erase_bar(console);
        fflush(stdout);
        fprintf(console->held.file ? console->held.file : stderr, "WARNING: %s\n", accgen_event_text(event));
        break;
    case ACCGEN_EVENT_PAIR:
        if (!console->hides_pairs)
            log_pair(console, event);
        break;
    case ACCGEN_EVENT_MODEL:
        if (!console->hides_pairs)
            console_log(console, "Total nSV = %.0f", accgen_event_number(event, "vectors"));
        break;
    }
    return signals_came();
}

bool console_open(Console *console, size_t most_arguments) {
    *console =
        (Console){calloc(most_arguments + 1, sizeof(GivenFlag)), calloc(most_arguments + 1, sizeof(const char *))};
    if (!console->flags || !console->files)
        return complain("out of memory");
    if (!succeeded(console, accgen_options_new(&console->options, &console->error)))
        return false;
    accgen_options_listen(console->options, hear, console);
    return true;
}

void console_close(Console *console) {
    console_release_warnings(console);
    accgen_options_free(console->options);
    free(console->flags);
    free((void *)console->files);
}

bool succeeded(Console *console, accgen_status status) {
    erase_bar(console);
    if (status != ACCGEN_OK)
        console_release_warnings(console);
    return !signals_came() && (status == ACCGEN_OK || complain("%s", console->error.message));
}
