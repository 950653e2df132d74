#include "base/control_groups.h"

#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static FileStatus status_from(const struct stat *status) {
    FileKind kind = S_ISREG(status->st_mode) ? FILE_REGULAR : S_ISDIR(status->st_mode) ? FILE_FOLDER : FILE_STREAM;
    return (FileStatus){kind, (uint64_t)status->st_dev, status->st_ino, (uint64_t)status->st_size};
}

FileStatus file_status(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status_from(&status) : (FileStatus){0};
}

FileStatus descriptor_status(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? status_from(&status) : (FileStatus){0};
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool folder_visit(const char *path, bool (*take)(void *context, const char *name), void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry = readdir(folder); entry && take(context, entry->d_name);)
        entry = readdir(folder);
    closedir(folder);
    return true;
}

int descriptor_copy(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

int file_open_to_read(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* The file that a link points to is replaced or made, and the link stays. */
static void follow_links(const char *path, char *destination) {
    enum { MOST_LINKS = 40 };
    char target[MOST_PATH_BYTES];
    snprintf(destination, MOST_PATH_BYTES, "%s", path);
    ssize_t length;
    for (int links = 0; links < MOST_LINKS && (length = readlink(destination, target, sizeof target)) > 0; links++) {
        size_t kept = target[0] == '/' ? 0 : (size_t)(path_name(destination) - destination);
        snprintf(destination + kept, MOST_PATH_BYTES - kept, "%.*s", (int)length, target);
    }
}

static int open_temporary(const char *path, const struct stat *old, Replacement *replacement) {
    follow_links(path, replacement->destination);
    int folder_length = (int)(path_name(replacement->destination) - replacement->destination), descriptor = -1;
    errno = EEXIST;
    for (unsigned attempt = 0; descriptor < 0 && errno == EEXIST; attempt++) {
        snprintf(replacement->temporary, sizeof replacement->temporary, "%.*s.accgen-%ld-%u", folder_length,
                 replacement->destination, (long)getpid(), attempt);
        descriptor =
            open(replacement->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? old->st_mode & 0777 : 0666);
    }
    if (descriptor < 0)
        *replacement->temporary = '\0';
    else if (old)
        fchmod(descriptor, old->st_mode & 0777); /* whatever the umask */
    return descriptor;
}

int file_open_to_write(const char *path, Replacement *replacement) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    bool names_descriptor = strcmp(path, "/dev/stderr") == 0 || strncmp(path, "/dev/fd/", 8) == 0;
    if (exists && (!S_ISREG(old.st_mode) || names_descriptor))
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return exists && access(path, W_OK) != 0 ? -1 : open_temporary(path, exists ? &old : NULL, replacement);
}

bool file_replace(int descriptor, const Replacement *replacement) {
    bool is_on_disk = fsync(descriptor) == 0;
    return close(descriptor) == 0 && is_on_disk && rename(replacement->temporary, replacement->destination) == 0;
}

void file_remove(const char *path) {
    unlink(path);
}

size_t cpus_available(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        count = CPU_COUNT(&mask);
    long quota = cpus_of_groups("/proc/self/cgroup", "/sys/fs/cgroup");
    count = quota > 0 && quota < count ? quota : count;
#endif
    return count > 1 ? (size_t)count : 1;
}

bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, NULL, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

bool locale_use_c(LocaleSwitch *locale) {
    locale->own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale->callers = locale->own ? uselocale(locale->own) : NULL;
    return locale->own != NULL;
}

void locale_restore(LocaleSwitch *locale) {
    if (locale->own) {
        uselocale(locale->callers);
        freelocale(locale->own);
    }
}

void memory_prefer_huge_pages(void *first, size_t bytes) {
#ifdef MADV_HUGEPAGE
    madvise(first, bytes, MADV_HUGEPAGE);
#endif
    (void)first, (void)bytes;
}

void memory_populate(void *first, size_t bytes) {
#ifdef MADV_POPULATE_WRITE
    madvise(first, bytes, MADV_POPULATE_WRITE);
#endif
    (void)first, (void)bytes;
}

/* glibc keeps freed memory up to twice the largest block of under 32 MB that was ever freed: see M_MMAP_THRESHOLD in
 * mallopt(3). Unlike that call, this overrides nothing that the host program has set. */
void memory_expect_reuse(void) {
    void *volatile block = malloc(31 << 20);
    free(block);
}
