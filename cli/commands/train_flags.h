/* The flags and inputs that train and compare share. */
#ifndef ACCGEN_CLI_COMMANDS_TRAIN_FLAGS_H
#define ACCGEN_CLI_COMMANDS_TRAIN_FLAGS_H

#include "input/data.h"

/* The first group is compare's alone. */
extern const FlagGroup TRAINING_GROUPS[];

#define VALUES_FLAG                                                                                                    \
    { "-s", "TYPE", .help = "3 if coefficients or scores are for values, and not for classes.", take_type }

#define FROM_FLAG                                                                                                      \
    { "--from", "PATH", .help = "An earlier model, a folder of them, or a table of coefficients. May be repeated." }

typedef struct {
    accgen_sources *all;
    accgen_model **tables; /* of coefficients, which those borrow; per flag, or NULL */
    size_t n_tables;
} LoadedSources;

typedef struct {
    long folds; /* 0 without -v */
    bool is_table;
    accgen_dataset *data, *privileged;
    LoadedSources sources;
} TrainInputs;

bool take_type(Console *console, const GivenFlag *given);

/* Whether -s asks for one. */
bool trains_regression(const Console *console);

/* Complains if `output`, which may be NULL, is DATA or a file that a flag names. */
bool spares_inputs(const Console *console, const char *output);

/* Those that the flags name, for DATA. loaded_sources_free must follow even if this fails. */
bool load_sources(DataFile *file, LoadedSources *loaded);
void loaded_sources_free(LoadedSources *loaded);

/* Checks the flags, and that `output` is none of the inputs. It may be NULL. */
bool train_inputs_check(Console *console, const char *output, TrainInputs *inputs);
/* Reads the data, its weights and the sources. `follow` tells a table's sheet of those. */
bool train_inputs_load(Console *console, void (*follow)(accgen_sheet *, const accgen_sources *), TrainInputs *inputs);
void train_inputs_free(TrainInputs *inputs);

#endif
