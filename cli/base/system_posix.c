#include "base/system.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

static volatile sig_atomic_t caught_signal;

static void note_signal(int number) {
    caught_signal = number;
}

void system_start(void) {
    static const int STOPPING[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof STOPPING / sizeof *STOPPING; i++) {
        struct sigaction before; /* no SA_RESTART: a read that waits must end too */
        if (sigaction(STOPPING[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(STOPPING[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and its temporary file is removed */
}

bool signals_came(void) {
    return caught_signal != 0;
}

void system_end(void) {
    if (caught_signal) {
        signal(caught_signal, SIG_DFL);
        raise(caught_signal);
    }
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_program_name(const char *given, const char *name) {
    return strcmp(given, name) == 0;
}

static FileIdentity identity_of(const struct stat *status) {
    return S_ISREG(status->st_mode) ? (FileIdentity){(uint64_t)status->st_dev, status->st_ino} : (FileIdentity){0};
}

FileIdentity identity_of_path(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? identity_of(&status) : (FileIdentity){0};
}

FileIdentity identity_of_descriptor(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? identity_of(&status) : (FileIdentity){0};
}

bool is_named_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

bool printed_open(Printed *printed) {
    *printed = (Printed){0};
    return (printed->file = open_memstream(&printed->bytes, &printed->size)) != NULL;
}

bool printed_collect(Printed *printed) {
    return fflush(printed->file) == 0 && !ferror(printed->file) && printed->bytes;
}
