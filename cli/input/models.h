/* A command's MODEL: a model's file, a table of coefficients, or columns of scores. */
#ifndef ACCGEN_CLI_INPUT_MODELS_H
#define ACCGEN_CLI_INPUT_MODELS_H

#include "input/data.h"

/* From either kind of file. */
bool model_open(Console *console, const char *path, accgen_model **model);

/* Opens a file whose rows are for a model, and may have --labels. */
bool data_open_for(DataFile *file, Console *console, const char *path, const char *model_path, accgen_model **model);

/* A model, and all of a file's rows as it reads them. Starts as {0}. */
typedef struct {
    accgen_model *model;
    accgen_dataset *data;
} ModelRows;

/* With no `model_path`, the model is that of the scores, which are named as for add_scores. If neither --scores nor
 * --scores-file is given, there is none. */
bool model_rows_read(Console *console, const char *path, const char *model_path, const char *scores, ModelRows *rows);
void model_rows_free(ModelRows *rows);

#endif
