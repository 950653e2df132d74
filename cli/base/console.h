/* What the user sees while a command runs: its log, warnings, errors and progress bar. And how they stop it. */
#ifndef ACCGEN_CLI_BASE_CONSOLE_H
#define ACCGEN_CLI_BASE_CONSOLE_H

#include "base/system.h"

#include <accgen.h>

#include <stdbool.h>
#include <stdio.h>

/* What the flags say of the data files. */
typedef struct {
    enum { FORMAT_UNSAID, FORMAT_LIBSVM, FORMAT_TABLE, FORMAT_ARFF, FORMAT_NPY } format;
    char delimiter;         /* or 0 */
    const char *table_flag; /* one that was given and that only a table can follow, or NULL */
} DataForm;

typedef struct Flag Flag;

typedef struct {
    const Flag *flag;
    const char *value, *second;
} GivenFlag;

typedef struct {
    GivenFlag *flags;
    const char **files; /* and then NULL */
    size_t n_flags, n_files;
    DataForm form;
    accgen_options *options; /* whose events come here */
    accgen_error error;
    bool quiet;
    bool hides_notes; /* svm-grid takes any line with "Cross" for the result, and a note may quote a file's name */
    bool hides_pairs; /* LIBSVM's log lines */
    bool shows_bar;   /* if stderr is a terminal */
    bool result_on_stdout;
    int exit_code; /* of a command that has done its work */
    bool bar_is_drawn;
    int progress_events;
    char last_warning[256]; /* its start: a file that is read in pieces may give one again and again */
    Printed held;           /* warnings that wait for the end of the log, if it is open */
} Console;

/* The console must not move until it is closed, which must follow even if this fails. */
bool console_open(Console *console, size_t most_arguments);
void console_close(Console *console);

/* So that a long log does not bury them, warnings wait until they are released or a call fails. A run that is long
 * enough to draw the bar shows them then too. */
void console_hold_warnings(Console *console);
void console_release_warnings(Console *console);

/* Whether a library call that was given &console->error succeeded. Prints the error if not. */
bool succeeded(Console *console, accgen_status status);

/* A line of the log: nothing under -q, and on stderr if the result takes stdout. */
__attribute__((format(printf, 2, 3))) void console_log(Console *console, const char *format, ...);

enum { PAGE_WIDTH = 80 };

/* Ends a line that has reached `column` with the text, wrapped to the page. Further lines start at `indent`. */
void print_wrapped(int column, int indent, const char *text);

/* Prints an error. Returns false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

/* Copies text with a question mark for each control character, so that a terminal only shows it. */
const char *printable(const char *text, char *room, size_t size);

void printed_close(Printed *printed);

#endif
