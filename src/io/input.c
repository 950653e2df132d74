#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_CHUNK_BYTES = 1 << 17, USUAL_CHUNK_BYTES = 4 << 20 };

bool input_open(Run *run, Input *input, const char *path, const char *role) {
    *input = (Input){0};
    bool standard = strcmp(path, "-") == 0;
    input->name = arena_text(&input->arena, standard ? "standard input" : path);
    if (!run_granted(run, &input->arena))
        return false;
    int descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return RUN_FAIL(run, ACCGEN_ERR_IO, "can't open %s %s: %s", role, path, strerror(errno));
    input->file = gzdopen(descriptor, "rb");
    if (!input->file)
        close(descriptor);
    return input->file || run_out_of_memory(run);
}

void input_close(Input *input) {
    if (input->file)
        gzclose(input->file);
    arena_free(&input->arena);
}

bool input_reject(Run *run, const Input *input, const char *format, ...) {
    char cause[320];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line %zu: %s", input->name, larger_size(input->line, 1), cause);
}

size_t count_lines(const char *text, size_t size) {
    size_t count = 0;
    for (const char *at = text; (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        count++;
    return count;
}

static bool reject_at(Run *run, Input *input, const char *where, const char *cause) {
    input->line = input->lines_read + count_lines(input->buffer, (size_t)(where - input->buffer)) + 1;
    return input_reject(run, input, "%s", cause);
}

/* Reads until the buffer is full, less one byte for a last newline. */
static bool fill(Run *run, Input *input) {
    char *fresh = input->buffer + input->filled;
    unsigned room = (unsigned)(input->capacity - 1 - input->filled);
    int got = gzread(input->file, fresh, room), code = Z_OK, system_code = errno;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        return RUN_FAIL(run, ACCGEN_ERR_IO, "can't read %s: %s", input->name, strerror(system_code));
    if (code == Z_MEM_ERROR)
        return run_out_of_memory(run);
    if (code != Z_OK || got < 0)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the gzip data is damaged or cut short", input->name);
    const char *nul = memchr(fresh, '\0', (size_t)got);
    if (nul)
        return reject_at(run, input, nul, "a NUL byte: this is binary or UTF-16, and must be UTF-8 text");
    input->filled += (size_t)got;
    input->at_end = (unsigned)got < room;
    return true;
}

static bool check_line_ends(Run *run, Input *input) {
    const char *end = input->buffer + input->whole;
    for (const char *at = input->buffer; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at[1] != '\n' && at[1] != '\r')
            return reject_at(run, input, at, "a carriage return with no line feed; lines must end in LF or CRLF");
    return true;
}

static bool find_whole_lines(Run *run, Input *input) {
    while (!input->whole && !input->at_end) {
        if (input->filled >= MAX_LINE_BYTES)
            return reject_at(run, input, input->buffer, "the line is longer than 64 MB");
        size_t wanted = input->capacity ? smaller_size(2 * input->capacity, USUAL_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        input->buffer =
            arena_grow(&input->arena, input->buffer, &input->capacity, larger_size(wanted, input->filled + 2), 1);
        if (!run_granted(run, &input->arena) || !fill(run, input))
            return false;
        if (input->at_end && input->filled && input->buffer[input->filled - 1] != '\n') {
            input->buffer[input->filled++] = '\n';
            input->lacks_last_newline = true;
        }
        for (input->whole = input->filled; input->whole && input->buffer[input->whole - 1] != '\n';)
            input->whole--;
    }
    return true;
}

static void drop_front(Input *input, size_t bytes) {
    if (bytes == 0)
        return;
    memmove(input->buffer, input->buffer + bytes, input->filled - bytes);
    input->filled -= bytes;
    input->whole -= bytes;
}

bool input_chunk(Run *run, Input *input) {
    drop_front(input, input->whole);
    if (!find_whole_lines(run, input))
        return false;
    if (input->whole == 0)
        return true;
    if (input->lines_read == 0 && input->whole > 3 && memcmp(input->buffer, "\xef\xbb\xbf", 3) == 0)
        drop_front(input, 3);
    if (!check_line_ends(run, input))
        return false;
    input->lines_read += count_lines(input->buffer, input->whole);
    return true;
}

bool input_line(Run *run, Input *input, Words *words) {
    do {
        if (input->cursor == input->whole) {
            input->cursor = 0;
            if (!run_continues(run) || !input_chunk(run, input) || input->whole == 0)
                return false;
        }
        char *line = input->buffer + input->cursor, *end = memchr(line, '\n', input->whole - input->cursor);
        input->cursor += (size_t)(end - line) + 1;
        input->line++;
        while (end > line && end[-1] == '\r')
            end--;
        *end = '\n';
        input->checksum_before_line = input->checksum;
        input->checksum = (uint32_t)crc32(input->checksum, (const Bytef *)line, (uInt)(end - line + 1));
        *end = '\0';
        words->at = line;
    } while (!words_left(words));
    return true;
}
