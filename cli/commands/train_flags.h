/* The flags and inputs that train and compare share. */
#ifndef ACCGEN_CLI_COMMANDS_TRAIN_FLAGS_H
#define ACCGEN_CLI_COMMANDS_TRAIN_FLAGS_H

#include "input/data.h"

extern const Flag SOURCE_FLAGS[], MODEL_FLAGS[], WEIGHT_FLAGS[], SOLVER_FLAGS[], METHOD_FLAGS[], IGNORED_FLAGS[];
void print_method_settings(void);

/* With the common ones first. */
#define TRAINING_GROUPS                                                                                                \
    {"Earlier models", SOURCE_FLAGS}, {"The model", MODEL_FLAGS}, {"Weights", WEIGHT_FLAGS}, DATA_GROUP,               \
        {"The solver and the run", SOLVER_FLAGS}, {"The published methods", METHOD_FLAGS, print_method_settings}, {    \
        NULL, IGNORED_FLAGS                                                                                            \
    }

typedef struct {
    long folds; /* 0 without -v */
    bool is_table;
    accgen_dataset *data, *privileged;
    accgen_sources *sources;
} TrainInputs;

/* Checks the flags, and that `output` is none of the inputs. It may be NULL. */
bool train_inputs_check(Console *console, const char *output, TrainInputs *inputs);
/* Reads the data, its weights and the sources. `follow` tells a table's sheet of those. */
bool train_inputs_load(Console *console, void (*follow)(accgen_sheet *, const accgen_sources *), TrainInputs *inputs);
void train_inputs_free(TrainInputs *inputs);

#endif
