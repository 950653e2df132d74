/* NumPy's .npy files, plain or gzipped. */
#ifndef ACCGEN_IO_NPY_H
#define ACCGEN_IO_NPY_H

#include "base/arena.h"
#include "base/run.h"

typedef struct {
    const char *name; /* of the file */
    size_t n_axes, rows, columns;
    bool is_by_column, is_big_endian;
    char kind; /* NumPy's: f, i, u, b, or U and S for text */
    size_t item_bytes;
    unsigned char *items;
} NpyArray;

/* An array of one or two axes. Memory is taken only for data that is there. */
bool npy_read(Run *run, Arena *arena, const char *path, NpyArray *array);

/* Whether the file's name, or a regular file's first bytes, say that it is one. */
bool is_npy_file(const char *path);

static inline bool npy_holds_text(const NpyArray *array) {
    return array->kind == 'U' || array->kind == 'S';
}

/* Items count in the file's order. */
double npy_number(const NpyArray *array, size_t item);

/* Any item as UTF-8. False if it does not fit. */
bool npy_text(const NpyArray *array, size_t item, char *text, size_t size);

#endif
