/* What predict adds to an answer when it is asked: a range or the possible labels, the novelty, and the reasons. */
#ifndef ACCGEN_CLI_COMMANDS_FURTHER_ANSWERS_H
#define ACCGEN_CLI_COMMANDS_FURTHER_ANSWERS_H

#include "base/arguments.h"

typedef struct {
    const accgen_model *model;
    bool has_confidence, has_novelty;
    size_t n_reasons, first_index;
    /* For the latest rows: */
    double *ranges, *novelties, *amounts, *baselines;
    unsigned char *possible;
    size_t *columns;
    char *cell; /* room for all the labels */
} FurtherAnswers;

bool further_answers_open(Console *console, const accgen_model *model, FurtherAnswers *further);

static inline bool has_further_answers(const FurtherAnswers *further) {
    return further->has_confidence || further->has_novelty || further->n_reasons > 0;
}

/* further_answers_free must follow, even if this fails. */
bool further_answers_find(Console *console, const accgen_dataset *data, const double *labels, FurtherAnswers *further);
void further_answers_free(FurtherAnswers *further);

/* As cells of CSV, each after a comma. The first two stand right after the answer, and the others last. */
void print_confidence_headings(const FurtherAnswers *further, FILE *text);
void print_confidence(const FurtherAnswers *further, size_t row, FILE *text);
void print_reason_headings(const FurtherAnswers *further, FILE *text);
void print_reasons(const FurtherAnswers *further, size_t row, FILE *text);

typedef struct {
    char text[1024];
} LabelText;

LabelText label_text(const accgen_model *model, double label);

#endif
