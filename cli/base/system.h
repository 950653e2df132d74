/* What the command needs of the operating system. system_posix.c and system_windows.c each supply it. */
#ifndef ACCGEN_CLI_SYSTEM_H
#define ACCGEN_CLI_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Comes first. From then on a signal to stop is only noted, so that no half-written file is left. */
void system_start(void);
bool signals_came(void);
/* Comes last. It ends the program by that signal, if there was one. */
void system_end(void);

const char *base_name(const char *path);
/* Whether a program that is called by the given name is the one of that name. */
bool is_program_name(const char *given, const char *name);

/* All 0 for anything but a regular file. */
typedef struct {
    uint64_t device, number;
} FileIdentity;

FileIdentity identity_of_path(const char *path);
FileIdentity identity_of_descriptor(int descriptor);

bool is_named_pipe(const char *path);

/* Text that is printed now, and read later. */
typedef struct {
    FILE *file;
    char *bytes;
    size_t size;
} Printed;

bool printed_open(Printed *printed);
/* Brings its bytes up to date. A NUL follows them. */
bool printed_collect(Printed *printed);

#endif
