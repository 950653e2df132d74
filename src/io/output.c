#include "io/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PIECES = 32, PIECE_BYTES = 1 << 18 };

static bool fail(Run *run, Output *output, const char *action) {
    output->broken = true;
    return RUN_FAIL(run, errno == ENOMEM ? ACCGEN_ERR_MEMORY : ACCGEN_ERR_IO, "can't %s output file %s: %s", action,
                    output->name, strerror(errno));
}

static bool start(Run *run, Output *output, const char *path) {
    bool is_standard = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    output->descriptor = is_standard ? descriptor_copy(STDOUT_FILENO) : file_open_to_write(path, &output->replacement);
    int copy = output->descriptor < 0 ? -1 : descriptor_copy(output->descriptor);
    if (copy < 0)
        return fail(run, output, "open");
    size_t length = strlen(path);
    output->file = gzdopen(copy, length > 3 && strcmp(path + length - 3, ".gz") == 0 ? "wb" : "wbT");
    if (!output->file)
        close(copy);
    return output->file || run_out_of_memory(run);
}

Output *output_open(Run *run, const char *path) {
    Output *output = run_new_object(run, sizeof *output);
    if (!output)
        return NULL;
    output->descriptor = -1;
    output->name = arena_text(&output->arena, path);
    if (run_granted(run, &output->arena) && start(run, output, path))
        return output;
    output_free(output);
    return NULL;
}

Output *output_in_memory(Run *run) {
    Output *output = run_new_object(run, sizeof *output);
    if (output)
        output->descriptor = -1;
    return output;
}

static bool is_writable(Run *run, const Output *output) {
    return run_ok(run) && (((output->file || !output->name) && !output->broken) ||
                           RUN_FAIL(run, ACCGEN_ERR_IO, "%s is closed, or an earlier write failed", output->name));
}

bool output_write(Run *run, Output *output, const char *bytes, size_t size) {
    output->n_written += size;
    if (!is_writable(run, output))
        return false;
    if (size == 0)
        return true;
    output->checksum = (uint32_t)crc32_z(output->checksum, (const Bytef *)bytes, size);
    if (output->name)
        return gzfwrite(bytes, 1, size, output->file) == size || fail(run, output, "write");
    output->memory = arena_grow(&output->arena, output->memory, &output->room, output->n_written, 1);
    return run_granted(run, &output->arena) && memcpy(output->memory + output->n_written - size, bytes, size);
}

bool output_print(Run *run, Output *output, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return output_write(run, output, text, strlen(text));
}

bool output_commit(Run *run, Output *output) {
    if (!is_writable(run, output) || !output->name)
        return run_ok(run);
    int code = gzclose(output->file);
    output->file = NULL;
    if (code != Z_OK)
        return fail(run, output, "write");
    if (!*output->replacement.temporary)
        return true;
    bool is_replaced = file_replace(output->descriptor, &output->replacement);
    output->descriptor = -1;
    if (!is_replaced)
        return fail(run, output, "write");
    *output->replacement.temporary = '\0';
    return true;
}

void output_free(Output *output) {
    if (!output)
        return;
    if (output->file)
        gzclose(output->file);
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (*output->replacement.temporary)
        file_remove(output->replacement.temporary);
    arena_free(&output->arena);
}

typedef struct {
    FormatItem format;
    const void *context;
    size_t first, count, per_piece, piece_bytes;
    char *text;
    size_t sizes[PIECES];
} Round;

static void format_piece(void *context, size_t piece) {
    Round *round = context;
    char *start = round->text + piece * round->piece_bytes, *end = start;
    size_t first = round->first + piece * round->per_piece;
    for (size_t item = first; item < smaller_size(round->count, first + round->per_piece); item++)
        end = round->format(round->context, item, end);
    round->sizes[piece] = (size_t)(end - start);
}

bool output_items(Run *run, Output *output, size_t count, size_t most_bytes, FormatItem format, const void *context) {
    Arena arena = {0};
    Round round = {.format = format, .context = context, .count = count};
    round.per_piece = divide_up(PIECE_BYTES, most_bytes);
    round.piece_bytes = round.per_piece * most_bytes;
    size_t at_once = smaller_size(PIECES, divide_up((size_t)PIECES * PIECE_BYTES, round.piece_bytes));
    round.text = arena_buffer(&arena, smaller_size(at_once, divide_up(count, round.per_piece)), round.piece_bytes);
    run_granted(run, &arena);
    for (; round.first < count && run_continues(run); round.first += at_once * round.per_piece) {
        size_t pieces = smaller_size(at_once, divide_up(count - round.first, round.per_piece));
        run_tasks(run, pieces, format_piece, &round);
        for (size_t piece = 0; piece < pieces; piece++)
            output_write(run, output, round.text + piece * round.piece_bytes, round.sizes[piece]);
    }
    arena_free(&arena);
    return run_ok(run);
}
