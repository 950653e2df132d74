/* Output that replaces a file only once it is whole: it goes to a temporary name, which is then renamed. */
#ifndef ACCGEN_IO_OUTPUT_H
#define ACCGEN_IO_OUTPUT_H

#include "base/run.h"

#include <zlib.h>

struct accgen_output {
    Arena arena;
    gzFile file;
    int descriptor;   /* a second one, to sync after zlib has closed its own */
    const char *name; /* NULL for one in memory */
    char *memory;
    size_t room;
    Replacement replacement;
    uint32_t checksum; /* CRC-32 of all that was written */
    size_t n_written;  /* before any packing */
    bool broken;
};
typedef accgen_output Output;

/* NULL on failure. */
Output *output_open(Run *run, const char *path);
Output *output_in_memory(Run *run);
bool output_write(Run *run, Output *output, const char *bytes, size_t size);
/* For up to 255 bytes. Does nothing once the run has failed, so a writer need only test its last call. */
PRINTF_LIKE(3) bool output_print(Run *run, Output *output, const char *format, ...);
bool output_commit(Run *run, Output *output);
/* Discards what was not committed. */
void output_free(Output *output);

/* Formats item `index` into `text`, and returns the end. */
typedef char *(*FormatItem)(const void *context, size_t index, char *text);
/* Writes the items in order, formatting them on all threads. None takes more than `most_bytes`, a NUL included. */
bool output_items(Run *run, Output *output, size_t count, size_t most_bytes, FormatItem format, const void *context);

/* Room for "index:value " with any index and 17 digits. */
enum { NUMBER_BYTES = 40 };

#endif
