#include "io/npy.h"

#include "io/bytes.h"

#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6, MOST_HEADER_BYTES = 1 << 16, MOST_TEXT_ITEM = 1 << 16, BYTES_AT_ONCE = 1 << 24 };

static const char MAGIC[] = "\x93NUMPY";

static bool reject(Run *run, const char *name, const char *cause) {
    return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: %s", name, cause);
}

static bool read_exactly(Run *run, Bytes *bytes, void *out, size_t size) {
    size_t got;
    return bytes_read(run, bytes, out, size, &got) &&
           (got == size || reject(run, bytes->name, "the file is cut short"));
}

/* The header is a Python dict. This gives what follows a key, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_type(Run *run, const char *text, NpyArray *array) {
    if (*text == '[')
        return reject(run, array->name, "the array holds records; save a plain array of numbers");
    bool has_order = *text && strchr("<>|", *text);
    array->kind = (char)(has_order ? text[1] : '\0');
    if (array->kind == 'O')
        return reject(run, array->name,
                      "the array holds Python objects, which are never unpickled; convert it with astype");
    size_t size = array->kind ? strtoul(text + 2, NULL, 10) : 0;
    bool is_whole = (array->kind == 'i' || array->kind == 'u' || array->kind == 'b') && size == 1;
    bool is_wide = array->kind && strchr("fiu", array->kind) && (size == 2 || size == 4 || size == 8);
    array->is_big_endian = *text == '>';
    array->item_bytes = array->kind == 'U' ? 4 * size : size;
    return is_whole || is_wide || (npy_holds_text(array) && size > 0 && size <= MOST_TEXT_ITEM) ||
           RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the array's type, '%.*s', is not one of real numbers or text",
                    array->name, (int)smaller_size(strcspn(text, "'\""), 20), text);
}

static bool read_shape(Run *run, const char *text, NpyArray *array) {
    size_t sizes[2] = {0, 1};
    if (*text++ != '(')
        return reject(run, array->name, "the header has no shape");
    for (char *end; *(text += strspn(text, ", L")) != ')'; text = end) {
        unsigned long long size = strtoull(text, &end, 10);
        if (end == text || *text == '-')
            return reject(run, array->name, "the header's shape is damaged");
        if (size > INT32_MAX)
            return reject(run, array->name, "the array has more than 2147483647 rows or columns");
        if (array->n_axes++ < 2)
            sizes[array->n_axes - 1] = (size_t)size;
    }
    array->rows = sizes[0];
    array->columns = sizes[1];
    if (array->n_axes == 0 || array->n_axes > 2)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the array has %zu axes; reshape it to a row for each example",
                        array->name, array->n_axes);
    return array->rows * array->columns > 0 || reject(run, array->name, "the array is empty");
}

static bool read_header(Run *run, Arena *arena, Bytes *bytes, NpyArray *array) {
    unsigned char start[MAGIC_BYTES + 6] = {0};
    if (!read_exactly(run, bytes, start, MAGIC_BYTES + 4))
        return false;
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return reject(run, array->name,
                      memcmp(start, "PK", 2) == 0 ? "this is a .npz archive; save one array with numpy.save"
                                                  : "this is no .npy file");
    unsigned version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return reject(run, array->name, "this version of the .npy format is unknown");
    if (version > 1 && !read_exactly(run, bytes, start + MAGIC_BYTES + 4, 2))
        return false;
    size_t size = 0;
    for (size_t i = sizeof start; i-- > MAGIC_BYTES + 2;)
        size = size << 8 | start[i];
    if (size > MOST_HEADER_BYTES)
        return reject(run, array->name, "the header is longer than 64 KB");
    char *header = arena_array(arena, size + 1, 1);
    if (!run_granted(run, arena) || !read_exactly(run, bytes, header, size))
        return false;
    array->is_by_column = *value_of(header, "fortran_order") == 'T';
    return read_type(run, value_of(header, "descr"), array) && read_shape(run, value_of(header, "shape"), array);
}

static bool read_items(Run *run, Arena *arena, Bytes *bytes, NpyArray *array) {
    FileStatus status = descriptor_status(bytes->descriptor);
    double wanted = (double)array->rows * (double)array->columns * (double)array->item_bytes;
    bool knows_size = !bytes->is_gzip && status.kind == FILE_REGULAR;
    if (wanted > (knows_size ? (double)status.size : 0x1p50))
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: the file is cut short: its header declares %zu by %zu items",
                        array->name, array->rows, array->columns);
    size_t total = (size_t)wanted, room = 0, extra;
    for (size_t done = 0, size; done < total; done += size) {
        size = smaller_size(total - done, BYTES_AT_ONCE);
        array->items = arena_grow(arena, array->items, &room, knows_size ? total : done + size, 1);
        if (!run_granted(run, arena) || !run_continues(run) || !read_exactly(run, bytes, array->items + done, size))
            return false;
    }
    return bytes_read(run, bytes, &(char){0}, 1, &extra) &&
           (extra == 0 || reject(run, array->name, "more bytes follow the array; save all rows as one array"));
}

bool npy_read(Run *run, Arena *arena, const char *path, NpyArray *array) {
    Bytes bytes = {0};
    bool ok = bytes_open(run, arena, &bytes, path, "input file");
    *array = (NpyArray){bytes.name};
    ok = ok && read_header(run, arena, &bytes, array) && read_items(run, arena, &bytes, array);
    bytes_close(&bytes);
    return ok;
}

bool is_npy_file(const char *path) {
    const char *ending = strstr(path + strlen(path) - smaller_size(strlen(path), 7), ".np");
    if (ending && (strcmp(ending, ".npy") == 0 || strcmp(ending, ".npy.gz") == 0 || strcmp(ending, ".npz") == 0))
        return true;
    char start[MAGIC_BYTES] = "";
    if (strncmp(path, "/dev/", 5) != 0 && file_status(path).kind == FILE_REGULAR)
        bytes_peek(path, start, sizeof start);
    return memcmp(start, MAGIC, MAGIC_BYTES) == 0;
}

static uint64_t bits_of(const NpyArray *array, size_t item) {
    const unsigned char *bytes = array->items + item * array->item_bytes;
    uint64_t bits = 0;
    for (size_t i = 0; i < array->item_bytes; i++)
        bits = bits << 8 | bytes[array->is_big_endian ? i : array->item_bytes - 1 - i];
    return bits;
}

static int64_t signed_of(const NpyArray *array, size_t item) {
    uint64_t sign = (uint64_t)1 << (8 * array->item_bytes - 1) % 64;
    return (int64_t)((bits_of(array, item) ^ sign) - sign);
}

/* IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_float(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (double)NAN
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

double npy_number(const NpyArray *array, size_t item) {
    if (array->kind != 'f')
        return array->kind == 'i' ? (double)signed_of(array, item) : (double)bits_of(array, item);
    union {
        uint64_t bits;
        double value;
    } wide = {bits_of(array, item)};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    return array->item_bytes == 8 ? wide.value : array->item_bytes == 4 ? (double)narrow.value : half_float(wide.bits);
}

bool npy_text(const NpyArray *array, size_t item, char *text, size_t size) {
    if (array->kind == 'i')
        return snprintf(text, size, "%" PRId64, signed_of(array, item)) > 0;
    if (array->kind == 'f')
        return snprintf(text, size, "%.17g", npy_number(array, item)) > 0;
    if (!npy_holds_text(array))
        return snprintf(text, size, "%" PRIu64, bits_of(array, item)) > 0;
    char *from = (char *)array->items + item * array->item_bytes;
    size_t unit = array->kind == 'U' ? 4 : 1, left = array->item_bytes, room = size - 1;
    while (left > 0 && memcmp(from + left - unit, "\0\0\0", unit) == 0) /* the padding */
        left -= unit;
    iconv_t decoder = iconv_open("UTF-8", array->kind == 'S'     ? "UTF-8"
                                          : array->is_big_endian ? "UTF-32BE"
                                                                 : "UTF-32LE");
    if ((intptr_t)decoder == -1)
        return false;
    bool ok = iconv(decoder, &from, &left, &text, &room) != (size_t)-1;
    iconv_close(decoder);
    *text = '\0';
    return ok;
}
