/* The model file: LIBSVM's text model, which is the first term, and then a trailer. docs/model-file.md has the format.
 */
#ifndef ACCGEN_MODEL_FILE_MODEL_FILE_H
#define ACCGEN_MODEL_FILE_MODEL_FILE_H

#include "io/output.h"
#include "model/model.h"

enum { FORMAT_VERSION = 4 };

/* svm-predict stops at this header key, and so refuses a model that it would misread. */
#define ACCGEN_ONLY_KEY "needs_accgen_predict"

bool model_write(Run *run, const Model *model, Output *output);

/* NULL on failure. */
Model *model_read(Run *run, const char *path);
Model *model_read_memory(Run *run, const char *bytes, size_t size);

/* By the first words of a regular file. One that cannot be read counts as a model, so that model_read says why. */
bool is_model_file(const char *path);

/* By its name, and by not starting as a model does. */
bool is_table_file(const char *path);

#endif
