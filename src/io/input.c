#include "io/input.h"

#include <errno.h>
#include <string.h>

enum { FIRST_CHUNK_BYTES = 1 << 17, USUAL_CHUNK_BYTES = 4 << 20, UNDECODED_BYTES = 1 << 14 };

bool input_open(Run *run, Input *input, const char *path, const char *role) {
    *input = (Input){0};
    bool ok = bytes_open(run, &input->arena, &input->bytes, path, role);
    input->name = input->bytes.name;
    return ok;
}

bool input_decode(Run *run, Input *input, const char *encoding) {
    char *room = arena_buffer(&input->arena, UNDECODED_BYTES, 1);
    if (!run_granted(run, &input->arena))
        return false;
    input->decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)input->decoder == -1)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "there is no encoding '%.60s'; 'iconv -l' lists them", encoding);
    input->undecoded = room;
    return true;
}

void input_close(Input *input) {
    if (input->undecoded)
        iconv_close(input->decoder);
    bytes_close(&input->bytes);
    arena_free(&input->arena);
}

bool input_reject(Run *run, const Input *input, const char *format, ...) {
    char cause[320];
    FORMAT_ARGUMENTS(cause, format);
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

static bool read_bytes(Run *run, Input *input, char *bytes, size_t room, size_t *size) {
    if (!bytes_read(run, &input->bytes, bytes, room, size))
        return false;
    input->at_end = *size < room;
    return true;
}

/* A byte becomes at most four. A character that the block's end cuts waits for the next block. */
static bool read_decoded(Run *run, Input *input, char *text, size_t room, size_t *size) {
    size_t got;
    if (!read_bytes(run, input, input->undecoded + input->n_undecoded, UNDECODED_BYTES - input->n_undecoded, &got))
        return false;
    char *from = input->undecoded, *to = text;
    input->n_undecoded += got;
    if (iconv(input->decoder, &from, &input->n_undecoded, &to, &room) == (size_t)-1 &&
        (errno != EINVAL || input->at_end))
        return reject_at(run, input, to, "this is not text in the given encoding");
    if (input->at_end) /* some decoders hold a letter back, in case an accent follows */
        iconv(input->decoder, NULL, NULL, &to, &room);
    memmove(input->undecoded, from, input->n_undecoded);
    *size = (size_t)(to - text);
    return true;
}

/* A lone carriage return ends a line too. One in the last place waits for what follows it. */
static void mend_line_ends(Input *input, char *from) {
    char *end = input->buffer + input->filled;
    for (char *at = from > input->buffer ? from - 1 : from; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 < end ? at[1] != '\n' && at[1] != '\r' : input->at_end)
            *at = '\n';
}

/* NULL unless the first bytes are those of a format that tables often come in. */
static const char *binary_format(const char *bytes, size_t size) {
    static const char *const FORMATS[][2] = {{"PK\3\4", "a workbook (.xlsx or .ods) or a zip archive"},
                                             {"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)"},
                                             {"PAR1\x15", "a Parquet file"},
                                             {"ARROW1", "a Feather file"},
                                             {"SQLite format 3", "an SQLite database"},
                                             {"$FL2", "an SPSS file"},
                                             {"<stata_dta>", "a Stata file"}};
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++)
        if (size >= strlen(FORMATS[i][0]) && memcmp(bytes, FORMATS[i][0], strlen(FORMATS[i][0])) == 0)
            return FORMATS[i][1];
    return NULL;
}

/* Reads until the buffer is about full, less one byte for a last newline. */
static bool fill(Run *run, Input *input) {
    do {
        char *fresh = input->buffer + input->filled;
        size_t room = input->capacity - 1 - input->filled, got = 0;
        if (!(input->undecoded ? read_decoded : read_bytes)(run, input, fresh, room, &got))
            return false;
        const char *format = input->filled == 0 && input->lines_read == 0 ? binary_format(fresh, got) : NULL;
        if (format)
            return input_reject(run, input, "this is %s, which accgen does not read; save it as CSV", format);
        const char *nul = memchr(fresh, '\0', got);
        if (nul)
            return reject_at(run, input, nul,
                             "a NUL byte: this is not UTF-8 text. It is binary, or needs --encoding, such as UTF-16");
        input->filled += got;
        mend_line_ends(input, fresh);
    } while (!input->at_end && input->capacity - input->filled > 4 * (size_t)UNDECODED_BYTES);
    return true;
}

static bool find_whole_lines(Run *run, Input *input) {
    while (!input->whole && !input->at_end) {
        if (input->filled >= MAX_LINE_BYTES - 4 * UNDECODED_BYTES)
            return reject_at(run, input, input->buffer, "the line is longer than 64 MB");
        size_t wanted = input->capacity ? smaller_size(2 * input->capacity, USUAL_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        input->buffer = arena_grow(&input->arena, input->buffer, &input->capacity,
                                   larger_size(wanted, input->filled + 4 * (size_t)UNDECODED_BYTES + 1), 1);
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
    if (input->is_held) {
        input->is_held = false;
        return true;
    }
    input->lines_before = input->lines_read;
    drop_front(input, input->whole);
    if (!find_whole_lines(run, input))
        return false;
    if (input->whole == 0)
        return true;
    if (input->lines_read == 0 && input->whole > 3 && memcmp(input->buffer, "\xef\xbb\xbf", 3) == 0)
        drop_front(input, 3);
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
