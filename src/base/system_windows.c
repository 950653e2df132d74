#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <windows.h>

typedef struct {
    wchar_t text[MOST_PATH_BYTES + 64];
} WidePath;

/* One that cannot be converted becomes empty, which names no file. */
static WidePath widened(const char *path) {
    WidePath wide;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide.text, ARRAYSIZE(wide.text)))
        *wide.text = 0;
    return wide;
}

static bool narrow(const wchar_t *wide, char *text, int size) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) > 0;
}

static FileStatus handle_status(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts))
        return (FileStatus){file == INVALID_HANDLE_VALUE ? FILE_UNKNOWN : FILE_STREAM};
    return (FileStatus){facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
                        facts.dwVolumeSerialNumber, (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
                        (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow};
}

/* With no rights, so that it works on folders and on files that others have open. */
static HANDLE open_to_ask(const char *path) {
    return CreateFileW(widened(path).text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

FileStatus file_status(const char *path) {
    if (strncmp(path, "\\\\.\\", 4) == 0) /* to open a named pipe would use it up */
        return (FileStatus){FILE_STREAM};
    HANDLE file = open_to_ask(path);
    FileStatus status = handle_status(file);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return status;
}

static HANDLE handle_of(int descriptor) {
    return (HANDLE)_get_osfhandle(descriptor); /* NOLINT(performance-no-int-to-ptr) */
}

FileStatus descriptor_status(int descriptor) {
    return handle_status(handle_of(descriptor));
}

const char *path_name(const char *path) {
    const char *start = *path && path[1] == ':' ? path + 2 : path, *name = path + strlen(path);
    while (name > start && !strchr("/\\", name[-1]))
        name--;
    return name;
}

bool folder_visit(const char *path, bool (*take)(void *context, const char *name), void *context) {
    char text[MOST_PATH_BYTES];
    snprintf(text, sizeof text, "%s\\*", path);
    struct _wfinddata64_t entry;
    intptr_t search = _wfindfirst64(widened(text).text, &entry);
    if (search == -1)
        return false;
    for (bool goes_on = true; goes_on;)
        goes_on = (!narrow(entry.name, text, sizeof text) || take(context, text)) && _wfindnext64(search, &entry) == 0;
    _findclose(search);
    return true;
}

int descriptor_copy(int descriptor) {
    HANDLE process = GetCurrentProcess(), copy;
    errno = EBADF;
    return DuplicateHandle(process, handle_of(descriptor), process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)
               ? _open_osfhandle((intptr_t)copy, _O_BINARY | _O_NOINHERIT)
               : -1;
}

/* Windows takes a folder for a file that one may not open. */
static int open_bytes(const char *path, int flags) {
    int descriptor = _wopen(widened(path).text, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    if (descriptor < 0 && errno == EACCES && file_status(path).kind == FILE_FOLDER)
        errno = EISDIR;
    return descriptor;
}

int file_open_to_read(const char *path) {
    return open_bytes(path, _O_RDONLY);
}

/* The file that a link points to is replaced, and the link stays. */
static void follow_links(const char *path, char *destination) {
    WidePath target;
    HANDLE file = open_to_ask(path);
    DWORD length = file == INVALID_HANDLE_VALUE ? 0 : GetFinalPathNameByHandleW(file, target.text, MOST_PATH_BYTES, 0);
    if (length == 0 || length >= MOST_PATH_BYTES || !narrow(target.text, destination, MOST_PATH_BYTES))
        snprintf(destination, MOST_PATH_BYTES, "%s", path);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
}

static bool is_allowed_name(const char *name) {
    for (; *name; name++)
        if ((unsigned char)*name < ' ' || strchr("<>:\"|?*", *name))
            return false;
    return true;
}

/* A name that Windows forbids, or an old file that a spreadsheet program has open, would fail only after the work. */
int file_open_to_write(const char *path, Replacement *replacement) {
    FileKind kind = file_status(path).kind;
    if (kind == FILE_UNKNOWN && !is_allowed_name(path_name(path))) {
        errno = EINVAL;
        return -1;
    }
    int descriptor = kind == FILE_UNKNOWN ? -1 : open_bytes(path, _O_WRONLY);
    if (kind != FILE_UNKNOWN && (kind != FILE_REGULAR || descriptor < 0))
        return descriptor;
    if (descriptor >= 0)
        _close(descriptor);
    follow_links(path, replacement->destination);
    int folder_length = (int)(path_name(replacement->destination) - replacement->destination);
    unsigned attempt = 0;
    do {
        snprintf(replacement->temporary, sizeof replacement->temporary, "%.*s.accgen-%lu-%u", folder_length,
                 replacement->destination, GetCurrentProcessId(), attempt++);
        descriptor = open_bytes(replacement->temporary, _O_WRONLY | _O_CREAT | _O_EXCL);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        *replacement->temporary = '\0';
    return descriptor;
}

bool file_replace(int descriptor, const Replacement *replacement) {
    bool is_on_disk = _commit(descriptor) == 0;
    if (_close(descriptor) != 0 || !is_on_disk)
        return false;
    if (MoveFileExW(widened(replacement->temporary).text, widened(replacement->destination).text,
                    MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return true;
    errno = GetLastError() == ERROR_INVALID_NAME ? EINVAL : EACCES;
    return false;
}

void file_remove(const char *path) {
    _wunlink(widened(path).text);
}

/* A process that spans several groups of processors has no mask. */
size_t cpus_available(void) {
    DWORD_PTR allowed, all;
    return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed
               ? (size_t)__builtin_popcountll(allowed)
               : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument) {
    return pthread_create(thread, NULL, work, argument) == 0;
}

bool locale_use_c(LocaleSwitch *locale) {
    *locale = (LocaleSwitch){.mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE)};
    const wchar_t *name = _wsetlocale(LC_ALL, NULL);
    return !name || wcscmp(name, L"C") == 0 || ((locale->callers = _wcsdup(name)) && _wsetlocale(LC_ALL, L"C"));
}

void locale_restore(LocaleSwitch *locale) {
    if (locale->callers)
        _wsetlocale(LC_ALL, locale->callers);
    free(locale->callers);
    _configthreadlocale(locale->mode);
}

/* Large pages need a privilege there. */
void memory_prefer_huge_pages(void *first, size_t bytes) {
    (void)first, (void)bytes;
}

void memory_populate(void *first, size_t bytes) {
    (void)first, (void)bytes;
}

void memory_expect_reuse(void) {}
