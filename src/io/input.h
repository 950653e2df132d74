/* Text files, plain or gzipped, read once from front to back so that pipes work. */
#ifndef ACCGEN_IO_INPUT_H
#define ACCGEN_IO_INPUT_H

#include "io/bytes.h"
#include "io/words.h"

#include <iconv.h>

enum { MAX_LINE_BYTES = (64 << 20) - 1 };

typedef struct {
    Arena arena;
    Bytes bytes;
    const char *name;
    char *buffer;
    size_t capacity, whole, filled;  /* bytes; the first `whole` are whole lines */
    size_t lines_before, lines_read; /* up to the chunk's start, and its end */
    bool is_held;                    /* the next input_chunk gives the same chunk again */
    iconv_t decoder;
    char *undecoded; /* NULL unless there is a decoder */
    size_t n_undecoded;
    bool at_end;
    bool lacks_last_newline;
    /* for input_line */
    size_t cursor, line;
    uint32_t checksum, checksum_before_line; /* CRC-32 of the lines so far, without CR */
} Input;

/* `role` completes "can't open ... NAME". input_close must follow even if this fails. */
bool input_open(Run *run, Input *input, const char *path, const char *role);
/* Reads a file that is in this encoding, and not in UTF-8. */
bool input_decode(Run *run, Input *input, const char *encoding);
void input_close(Input *input);

/* Puts the next whole lines, each with its newline, in buffer[0 .. whole). `whole` is 0 at the end of the file. */
bool input_chunk(Run *run, Input *input);

/* The next line that is not blank. False at the end of the file, as well as on failure. Not to be mixed with chunks. */
bool input_line(Run *run, Input *input, Words *words);

/* Records a failure that names the file and the current line. Returns false. */
PRINTF_LIKE(3) bool input_reject(Run *run, const Input *input, const char *format, ...);

size_t count_lines(const char *text, size_t size);

#endif
