#include "io/bytes.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 14, GZIP_WINDOW = 16 + MAX_WBITS };
/* Past its first megabytes, a gzip file may grow this many times. Real data grows 3 to 50 times. */
enum { FREE_GZIP_BYTES = 2 << 20, MOST_GZIP_GROWTH = 400 };

bool bytes_open(Run *run, Arena *arena, Bytes *bytes, const char *path, const char *role) {
    bool standard = path && strcmp(path, "-") == 0;
    bytes->name = arena_text(arena, standard ? "standard input" : path ? path : role);
    bytes->block = arena_buffer(arena, BLOCK_BYTES, 1);
    bytes->stream = arena_array(arena, 1, sizeof(z_stream));
    if (!run_granted(run, arena) || !path)
        return run_ok(run);
    bytes->descriptor = standard ? descriptor_copy(STDIN_FILENO) : file_open_to_read(path);
    if (bytes->descriptor < 0)
        return RUN_FAIL(run, ACCGEN_ERR_IO, "can't open %s %s: %s", role, path, strerror(errno));
    bytes->is_open = true;
    bytes->is_pipe = descriptor_status(bytes->descriptor).kind == FILE_STREAM;
    return true;
}

void bytes_close(Bytes *bytes) {
    if (bytes->is_gzip)
        inflateEnd(bytes->stream);
    if (bytes->is_open)
        close(bytes->descriptor);
}

/* Adds to *size until it reaches `room`, or the file ends. */
static bool read_file(Run *run, Bytes *bytes, void *out, size_t room, size_t *size) {
    if (bytes->memory) {
        size_t got = smaller_size(room - *size, bytes->n_left);
        memcpy((char *)out + *size, bytes->memory, got);
        *size += got;
        bytes->memory += got;
        bytes->n_left -= got;
    }
    while (bytes->is_open && *size < room && !bytes->file_has_ended) {
        ssize_t got = read(bytes->descriptor, (char *)out + *size, (unsigned)smaller_size(room - *size, 1 << 30));
        if (got < 0)
            return RUN_FAIL(run, ACCGEN_ERR_IO, "can't read %s: %s", bytes->name, strerror(errno));
        *size += (size_t)got;
        bytes->file_has_ended = got == 0;
    }
    return true;
}

static bool next_block(Run *run, Bytes *bytes) {
    size_t size = 0;
    bool ok = read_file(run, bytes, bytes->block, BLOCK_BYTES, &size);
    bytes->stream->next_in = bytes->block;
    bytes->stream->avail_in = (uInt)size;
    bytes->n_packed += size;
    return ok;
}

static bool start(Run *run, Bytes *bytes) {
    bytes->has_started = true;
    if (!next_block(run, bytes))
        return false;
    if (bytes->stream->avail_in < 2 || memcmp(bytes->block, "\x1f\x8b", 2) != 0)
        return true;
    bytes->is_gzip = inflateInit2(bytes->stream, GZIP_WINDOW) == Z_OK;
    return bytes->is_gzip || run_out_of_memory(run);
}

static bool reject_damage(Run *run, const Bytes *bytes) {
    return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the gzip data is damaged or cut short", bytes->name);
}

/* A gzip file is a series of members, and perhaps zeros that pad it. */
static bool unpack_some(Run *run, Bytes *bytes) {
    z_stream *stream = bytes->stream;
    if (!bytes->in_member && *stream->next_in == 0) {
        stream->next_in++;
        stream->avail_in--;
        return true;
    }
    if (!bytes->in_member && *stream->next_in != 0x1f)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: other bytes follow the gzip data; were rows appended unpacked?",
                        bytes->name);
    int code = inflate(stream, Z_NO_FLUSH);
    bytes->in_member = code != Z_STREAM_END;
    if (code == Z_STREAM_END)
        code = inflateReset(stream);
    return code == Z_OK || (code == Z_MEM_ERROR ? run_out_of_memory(run) : reject_damage(run, bytes));
}

static bool unpack(Run *run, Bytes *bytes, char *out, size_t room, size_t *size) {
    z_stream *stream = bytes->stream;
    stream->next_out = (Bytef *)out;
    stream->avail_out = (uInt)room;
    while (stream->avail_out > 0) {
        if (stream->avail_in == 0 && !next_block(run, bytes))
            return false;
        if (stream->avail_in == 0 && !bytes->in_member)
            break;
        if (!unpack_some(run, bytes))
            return false;
    }
    *size = room - stream->avail_out;
    bytes->n_unpacked += *size;
    return bytes->is_pipe ||
           bytes->n_unpacked <= FREE_GZIP_BYTES + MOST_GZIP_GROWTH * (bytes->n_packed - stream->avail_in) ||
           RUN_FAIL(run, ACCGEN_ERR_FORMAT,
                    "%s: the gzip data grows more than %d times; if that is right, unpack it first", bytes->name,
                    MOST_GZIP_GROWTH);
}

bool bytes_read(Run *run, Bytes *bytes, char *out, size_t room, size_t *size) {
    if (!bytes->has_started && !start(run, bytes))
        return false;
    if (bytes->is_gzip)
        return unpack(run, bytes, out, room, size);
    *size = smaller_size(room, bytes->stream->avail_in);
    memcpy(out, bytes->stream->next_in, *size);
    bytes->stream->next_in += *size;
    bytes->stream->avail_in -= (uInt)*size;
    return read_file(run, bytes, out, room, size);
}

int bytes_peek(const char *path, char *out, unsigned room) {
    int descriptor = file_open_to_read(path);
    gzFile file = descriptor < 0 ? NULL : gzdopen(descriptor, "rb");
    int got = file ? gzread(file, out, room) : -1;
    if (file)
        gzclose(file);
    else if (descriptor >= 0)
        close(descriptor);
    return got;
}
