/* Counts right and wrong predictions, class by class. */
#ifndef ACCGEN_CLI_TALLY_H
#define ACCGEN_CLI_TALLY_H

#include "console.h"

typedef struct {
    double label;
    char name[41];
    size_t rows, right;
} ClassTally;

/* Starts as {0}. */
typedef struct {
    size_t rows, right; /* of those that have a label */
    ClassTally *classes;
    size_t n_classes;
} Tally;

/* Only a table's rows are counted by class. */
bool tally_add(Tally *tally, const accgen_dataset *data, const double *predicted, bool by_class);
/* Balanced accuracy, the majority baseline and each class's recall, if they were counted. */
void tally_log_classes(const Tally *tally, Console *console);
void tally_free(Tally *tally);

#endif
