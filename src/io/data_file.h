/* LIBSVM's data format, "label index:value ..." on each line, and its files of row weights. */
#ifndef ACCGEN_IO_DATA_FILE_H
#define ACCGEN_IO_DATA_FILE_H

#include "data/dataset.h"
#include "io/input.h"

/* The rest of the file, or only its next few megabytes. The dataset has no rows at the end. NULL on failure. */
Dataset *data_file_read(Run *run, Input *input, bool to_the_end);

/* Exactly `count` non-negative numbers. */
bool weights_file_read(Run *run, const char *path, double *weights, size_t count);

#endif
