/* All that the library needs of the operating system beyond ISO C and threads. system_posix.c and system_windows.c each
 * supply it. Paths are in UTF-8 on Windows. A call that fails sets errno. */
#ifndef ACCGEN_BASE_SYSTEM_H
#define ACCGEN_BASE_SYSTEM_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Files ---- */

enum { MOST_PATH_BYTES = 4096 };

typedef enum { FILE_UNKNOWN, FILE_REGULAR, FILE_FOLDER, FILE_STREAM } FileKind;

typedef struct {
    FileKind kind;
    uint64_t device, number; /* together they tell it from any other file; the second is 0 if that is not known */
    uint64_t size;
} FileStatus;

FileStatus file_status(const char *path);
FileStatus descriptor_status(int descriptor);

/* The part after the last folder. */
const char *path_name(const char *path);

/* In no order, and until `take` returns false. */
bool folder_visit(const char *path, bool (*take)(void *context, const char *name), void *context);

/* These give a descriptor for bytes, which child processes do not inherit, or -1. */
int descriptor_copy(int descriptor);
int file_open_to_read(const char *path);

/* A file is written under a temporary name, which is empty if it is a stream and is written to directly. */
typedef struct {
    char destination[MOST_PATH_BYTES], temporary[MOST_PATH_BYTES + 64];
} Replacement;

int file_open_to_write(const char *path, Replacement *replacement);
/* Takes the bytes to the disk, closes the descriptor whatever happens, and gives the file its name. */
bool file_replace(int descriptor, const Replacement *replacement);
void file_remove(const char *path);

/* ---- Threads ---- */

/* That this process may use. */
size_t cpus_available(void);

/* Signals stay with the host program's threads. */
bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument);

typedef struct {
    void *own, *callers;
    int mode;
} LocaleSwitch;

/* Puts this thread alone in the C locale, until locale_restore. That is safe even if this fails. */
bool locale_use_c(LocaleSwitch *locale);
void locale_restore(LocaleSwitch *locale);

/* ---- Memory: advice, which the system may ignore ---- */

/* Of whole huge pages. */
void memory_prefer_huge_pages(void *first, size_t bytes);
void memory_populate(void *first, size_t bytes);

/* Says that matrices of some megabytes will be freed and taken again, so that their pages are worth keeping. */
void memory_expect_reuse(void);

#endif
