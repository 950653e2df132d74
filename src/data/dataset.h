#ifndef ACCGEN_DATA_DATASET_H
#define ACCGEN_DATA_DATASET_H

#include "base/run.h"
#include "data/names.h"
#include "data/rows.h"
#include "data/schema.h"

#define MAX_ROWS ((size_t)INT32_MAX)

/* A column that is no feature, but sorts the rows: into groups that no fold may split, by time, or for a report. */
typedef enum { KEY_GROUP, KEY_TIME, KEY_BY, N_KEYS } KeyKind;

typedef struct {
    const size_t *of_row; /* NULL if there is no such key; else each row's value, counted in their order */
    size_t count;
    const char **names; /* per value */
} Key;

typedef enum { CLASSES_AS_THEY_COME, CLASSES_AS_NAMED, CLASSES_SORTED } ClassOrder;

struct accgen_dataset {
    Arena arena;
    size_t count;
    Row *rows;
    double *labels;        /* or NULL */
    double *weights;       /* or NULL */
    const Row *privileged; /* or NULL: per row, features that only training sees */
    int32_t largest_index; /* written zeros included, as LIBSVM's default gamma counts them */
    bool has_index_zero;
    bool has_no_classes; /* it is for regression or for one class */
    const char *file;    /* NULL for arrays */
    size_t *places;      /* each row's line in the file, or its number in the array; NULL for its own number */
    const char **ids;    /* or NULL: per row, its cell in the column that the option `id` names */
    const char *id_heading;
    Key keys[N_KEYS];
    size_t n_splits;             /* that the caller has made */
    const unsigned char *splits; /* per split and row: an accgen_split_role */
    Names names;
    ClassOrder class_order;
    const Schema *schema;      /* or NULL */
    const accgen_sheet *cells; /* or NULL: its table, which can be read again without some sources or rows */
};
typedef accgen_dataset Dataset;

void dataset_free(Dataset *data);

/* A view of some rows, valid while `data` and `arena` live. */
bool dataset_subset(Run *run, Arena *arena, const Dataset *data, const size_t *picks, size_t count, Dataset *subset);

/* The same for at most `most` rows, drawn evenly from all over the data and in its order. */
bool dataset_sample(Run *run, Arena *arena, const Dataset *data, size_t most, uint64_t seed, Dataset *sample);

static inline double dataset_weight(const Dataset *data, size_t row) {
    return data->weights ? data->weights[row] : 1;
}

/* Read from cells, and not an array with names. */
static inline bool dataset_is_table(const Dataset *data) {
    return data->schema && data->file;
}

/* For messages. */
static inline const char *dataset_name(const Dataset *data) {
    return data->file ? data->file : "the data";
}

/* Where the row stood in the caller's array, counted from 0, or in the file, as a line. */
static inline size_t dataset_place(const Dataset *data, size_t row) {
    return data->places ? data->places[row] : row;
}

/* Records a failure that names the row's file and line. Returns false. */
PRINTF_LIKE(4) bool dataset_reject(Run *run, const Dataset *data, size_t row, const char *format, ...);

#endif
