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

bool ranges_write(Run *run, const Ranges *ranges, Output *output);
bool ranges_apply(Run *run, const Ranges *ranges, const Dataset *data, Output *output);

#endif
