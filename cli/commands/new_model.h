/* The end of a command that makes a model from DATA [MODEL]. */
#ifndef ACCGEN_CLI_COMMANDS_NEW_MODEL_H
#define ACCGEN_CLI_COMMANDS_NEW_MODEL_H

#include "base/console.h"

typedef struct {
    char text[4096 + 1]; /* a byte past the library's limit, so that a path that is too long stays so */
} ModelPath;

/* MODEL, or else DATA's name with .model added. */
ModelPath model_path(const Console *console);

/* Saves it, and says which sources it used. */
bool save_new_model(Console *console, const accgen_model *model, const char *path);

#endif
