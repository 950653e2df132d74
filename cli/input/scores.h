/* An earlier model's scores: which columns hold them, and a second file whose columns join a table's. */
#ifndef ACCGEN_CLI_INPUT_SCORES_H
#define ACCGEN_CLI_INPUT_SCORES_H

#include "input/data.h"

#define SCORES_FLAG                                                                                                    \
    {                                                                                                                  \
        "--scores", "COLUMNS",                                                                                         \
            .help =                                                                                                    \
                "Columns that hold the output of an earlier model of any kind: P(LABEL) for each class, with commas "  \
                "between, or P(*) for all such; or one alone for two classes or a regression. May be repeated.",       \
            .needs_table = true                                                                                        \
    }

#define SCORES_FILE_FLAG                                                                                               \
    {                                                                                                                  \
        "--scores-file", "FILE", .help = "A table or .npy file that has the scores, in a row for each of DATA's.",     \
                                 .needs_table = true                                                                   \
    }

/* If the flag is given, the file's columns follow DATA's own. Those of a .npy file are named as `model`'s scores are,
 * if that is not NULL, or by --scores. */
bool scores_file_join(DataFile *file, const accgen_model *model);

/* `model` may be NULL. */
bool needs_scores(const accgen_model *model);

/* The flag --scores that comes after so many others, or NULL. */
const char *scores_flag(const Console *console, size_t number);

/* Adds the source that such a flag's value names. For NULL, that is all of the second file. Nothing of DATA must have
 * been read. */
bool add_scores(DataFile *file, const char *list, accgen_sources *sources);

#endif
