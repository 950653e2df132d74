/* The program's manifest makes UTF-8 its code page, so arguments and paths need no converting. */
#include "base/system.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static atomic_bool was_interrupted;
static UINT consoles_page;

/* A second Ctrl-C ends the program at once, in case it waits for input. */
static BOOL WINAPI note_interrupt(DWORD kind) {
    return (kind == CTRL_C_EVENT || kind == CTRL_BREAK_EVENT) && !atomic_exchange(&was_interrupted, true);
}

void system_start(void) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0); /* which it may not be if it is redirected */
    consoles_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool signals_came(void) {
    return atomic_load(&was_interrupted);
}

void system_end(void) {
    SetConsoleOutputCP(consoles_page);
    if (signals_came())
        ExitProcess(CONTROL_C_EXIT);
}

const char *base_name(const char *path) {
    size_t length = *path && path[1] == ':' ? 1 : strcspn(path, "/\\");
    return path[length] ? base_name(path + length + 1) : path;
}

bool is_program_name(const char *given, const char *name) {
    size_t length = strlen(name);
    return _strnicmp(given, name, length) == 0 && (!given[length] || _stricmp(given + length, ".exe") == 0);
}

static FileIdentity identity_of(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION facts;
    return GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts)
               ? (FileIdentity){facts.dwVolumeSerialNumber, (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow}
               : (FileIdentity){0};
}

FileIdentity identity_of_path(const char *path) {
    HANDLE file = is_named_pipe(path) ? INVALID_HANDLE_VALUE
                                      : CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                                    NULL, OPEN_EXISTING, 0, NULL);
    FileIdentity identity = identity_of(file);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return identity;
}

FileIdentity identity_of_descriptor(int descriptor) {
    return identity_of((HANDLE)_get_osfhandle(descriptor)); /* NOLINT(performance-no-int-to-ptr) */
}

bool is_named_pipe(const char *path) {
    return _strnicmp(path, "\\\\.\\pipe\\", 9) == 0;
}

/* There are no streams in memory. A temporary file stays in the cache, and goes when it is closed. */
bool printed_open(Printed *printed) {
    char *name = _tempnam(NULL, "accgen"), own[MAX_PATH * 4];
    snprintf(own, sizeof own, "%s-%lu", name ? name : "accgen", GetCurrentProcessId());
    free(name);
    int descriptor = -1;
    for (size_t length = strlen(own), attempt = 0; descriptor < 0 && attempt < 100; attempt++) {
        snprintf(own + length, sizeof own - length, "-%zu", attempt);
        descriptor = _open(own, _O_RDWR | _O_CREAT | _O_EXCL | _O_BINARY | _O_TEMPORARY | _O_SHORT_LIVED, 0600);
    }
    *printed = (Printed){descriptor < 0 ? NULL : _fdopen(descriptor, "w+b")};
    return printed->file != NULL;
}

bool printed_collect(Printed *printed) {
    free(printed->bytes);
    printed->size = (size_t)_ftelli64(printed->file);
    printed->bytes = calloc(printed->size + 1, 1);
    return printed->bytes && !ferror(printed->file) && fseek(printed->file, 0, SEEK_SET) == 0 &&
           fread(printed->bytes, 1, printed->size, printed->file) == printed->size &&
           fseek(printed->file, 0, SEEK_END) == 0;
}
