/* The flags and inputs that adapt and suggest share. */
#ifndef ACCGEN_CLI_COMMANDS_UNLABELLED_H
#define ACCGEN_CLI_COMMANDS_UNLABELLED_H

#include "commands/train_flags.h"

extern const Flag UNLABELLED_FLAGS[], UNLABELLED_RUN_FLAGS[];

typedef struct {
    DataFile file; /* it stays open, for a table's cells */
    accgen_dataset *data, *labelled;
    LoadedSources sources;
} UnlabelledInputs;

/* unlabelled_inputs_free must follow even if this fails. */
bool unlabelled_inputs_load(Console *console, UnlabelledInputs *inputs);
void unlabelled_inputs_free(UnlabelledInputs *inputs);

#endif
