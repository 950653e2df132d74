/* The flags and inputs that train and compare share. */
#ifndef ACCGEN_CLI_COMMANDS_TRAIN_FLAGS_H
#define ACCGEN_CLI_COMMANDS_TRAIN_FLAGS_H

#include "input/data.h"

/* The first group is compare's alone. */
extern const FlagGroup TRAINING_GROUPS[];

typedef struct {
    long folds; /* 0 without -v */
    bool is_table;
    accgen_dataset *data, *privileged;
    accgen_sources *sources;
} TrainInputs;

bool take_type(Console *console, const GivenFlag *given);

/* Whether -s asks for one. */
bool trains_regression(const Console *console);

/* Complains if `output`, which may be NULL, is DATA or a file that a flag names. */
bool spares_inputs(const Console *console, const char *output);

/* Those of --from and --trust. */
bool load_sources(Console *console, accgen_sources **sources);

/* Checks the flags, and that `output` is none of the inputs. It may be NULL. */
bool train_inputs_check(Console *console, const char *output, TrainInputs *inputs);
/* Reads the data, its weights and the sources. `follow` tells a table's sheet of those. */
bool train_inputs_load(Console *console, void (*follow)(accgen_sheet *, const accgen_sources *), TrainInputs *inputs);
void train_inputs_free(TrainInputs *inputs);

#endif
