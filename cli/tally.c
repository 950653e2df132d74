#include "tally.h"

#include <math.h>
#include <stdlib.h>

static ClassTally *class_of(Tally *tally, const accgen_dataset *data, double label) {
    for (size_t c = 0; c < tally->n_classes; c++)
        if (tally->classes[c].label == label)
            return &tally->classes[c];
    ClassTally *grown = realloc(tally->classes, (tally->n_classes + 1) * sizeof *grown);
    if (!grown)
        return NULL;
    tally->classes = grown;
    ClassTally *fresh = &grown[tally->n_classes++];
    *fresh = (ClassTally){.label = label};
    printable(accgen_dataset_label_name(data, label), fresh->name, sizeof fresh->name);
    return fresh;
}

bool tally_add(Tally *tally, const accgen_dataset *data, const double *predicted, bool by_class) {
    const double *labels = accgen_dataset_labels(data);
    for (size_t row = 0; labels && row < accgen_dataset_rows(data); row++) {
        if (isnan(labels[row]))
            continue;
        tally->rows++;
        tally->right += predicted[row] == labels[row];
        if (!by_class)
            continue;
        ClassTally *counts = class_of(tally, data, labels[row]);
        if (!counts)
            return complain("out of memory");
        counts->rows++;
        counts->right += predicted[row] == labels[row];
    }
    return true;
}

void tally_log_classes(const Tally *tally, Console *console) {
    if (tally->n_classes == 0)
        return;
    const ClassTally *largest = tally->classes, *end = tally->classes + tally->n_classes;
    double recalls = 0;
    for (const ClassTally *counts = tally->classes; counts < end; counts++) {
        recalls += 100.0 * (double)counts->right / (double)counts->rows;
        largest = counts->rows > largest->rows ? counts : largest;
    }
    console_log(console, "Balanced accuracy = %g%%", recalls / (double)tally->n_classes);
    console_log(console, "Majority baseline = %g%% (always %s)", 100.0 * (double)largest->rows / (double)tally->rows,
                largest->name);
    for (const ClassTally *counts = tally->classes; counts < end; counts++)
        console_log(console, "Recall of %s = %g%% (%zu/%zu)", counts->name,
                    100.0 * (double)counts->right / (double)counts->rows, counts->right, counts->rows);
}

void tally_free(Tally *tally) {
    free(tally->classes);
}
