/* svm-scale: its range file, and its map x' = lower + (upper - lower) (x - least) / (greatest - least). */
#ifndef ACCGEN_IO_RANGES_H
#define ACCGEN_IO_RANGES_H

#include "data/dataset.h"
#include "data/moments.h"
#include "io/output.h"

struct accgen_ranges {
    Arena arena;
    bool scales_labels;
    Extent label_limits, label_extent;
    Extent limits;
    Features features; /* those that vary */
    Extent *extents;   /* per slot */
};
typedef accgen_ranges Ranges;

/* These fill a zeroed Ranges. */
bool ranges_fit(Run *run, Ranges *ranges, const Dataset *data, const double *limits, const double *label_limits);
bool ranges_read(Run *run, Ranges *ranges, const char *path);

bool ranges_fit_labels(Run *run, Ranges *ranges, const Dataset *data, const double *limits);

/* What the ranges need to know of rows that come in pieces. Starts as {0}. */
typedef struct {
    Arena arena;
    Row rows[2];      /* each feature's least value, and its greatest */
    double labels[2]; /* the same */
    size_t count, entries;
    int32_t largest_index;
} Survey;

bool survey_add(Run *run, Survey *survey, const Dataset *data);

/* Of what scaling does to the rows that were surveyed. */
bool ranges_warn(Run *run, const Ranges *ranges, const Survey *survey);

bool ranges_write(Run *run, const Ranges *ranges, Output *output);
bool ranges_apply(Run *run, const Ranges *ranges, const Dataset *data, Output *output);

#endif
