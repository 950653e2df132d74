/* Labels that lie apart from their rows: one on each line of a text file, or in a .npy file. */
#ifndef ACCGEN_TABLE_ROWS_LABELS_FILE_H
#define ACCGEN_TABLE_ROWS_LABELS_FILE_H

#include "base/settings.h"
#include "data/dataset.h"

/* A text file may have a heading. For a regression they are numbers. A failure leaves the data as it was. */
bool labels_file_read(Run *run, const char *path, const Settings *settings, Dataset *data);

#endif
