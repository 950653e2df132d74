/* The flags and inputs of training. */
#ifndef ACCGEN_CLI_TRAIN_FLAGS_H
#define ACCGEN_CLI_TRAIN_FLAGS_H

#include "data.h"

typedef struct {
    const char **paths;
    size_t count;
} Paths;

typedef struct {
    Console console;
    Syntax syntax;
    Paths source_paths[2]; /* by accgen_trust */
    const char *weights_path, *privileged_path;
    const char *test_path; /* this and the next are compare's */
    bool json;
    int kernel;                                   /* as -t gives it */
    const char *negative_gamma, *negative_degree; /* or NULL. Only a kernel that uses them refuses them. */
    long folds;                                   /* 0 without -v */
    bool is_table, is_comparing;
    accgen_dataset *data, *privileged;
    accgen_sources *sources;
} Training;

/* As arguments_read. `syntax` gives the arguments, files and usage. training_close must follow even if this fails. */
bool training_open(Training *training, Syntax syntax, int *code);
/* As spares_input, for every file that the command reads. */
bool training_spares_inputs(const Training *training, const char *output, const char *data_path);
/* Reads the data, its weights and the sources. */
bool training_load(Training *training, const char *data_path);
void training_close(Training *training);

void print_training_flags(void);

#endif
