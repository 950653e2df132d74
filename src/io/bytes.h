/* A file's bytes, unpacked if it is gzipped. zlib's own reader would pass over whatever follows a gzip stream. */
#ifndef ACCGEN_IO_BYTES_H
#define ACCGEN_IO_BYTES_H

#include "base/run.h"

#include <zlib.h>

/* Starts as {0}, and lives in the arena that opened it. */
typedef struct {
    const char *name;
    int descriptor;
    const char *memory; /* or NULL: what is left to read, in place of a file */
    size_t n_left;
    bool is_open, is_pipe, is_gzip, has_started;
    bool file_has_ended, in_member;
    unsigned char *block; /* as read from the file; `stream` points at the part that is left */
    z_stream *stream;
    size_t n_packed, n_unpacked;
} Bytes;

/* `role` completes "can't open ... NAME". Without a path it is the name, and the caller then sets `memory`.
 * bytes_close must follow even if this fails. */
bool bytes_open(Run *run, Arena *arena, Bytes *bytes, const char *path, const char *role);
void bytes_close(Bytes *bytes);

/* *size is less than `room` only at the end of the file. */
bool bytes_read(Run *run, Bytes *bytes, char *out, size_t room, size_t *size);

/* Reads a file's first bytes, to tell its kind. Returns their number, or -1. */
int bytes_peek(const char *path, char *out, unsigned room);

#endif
