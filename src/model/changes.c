#include "model/changes.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* In log odds, and as a part of the factor 1. Less is not worth a word. */
static const double NOTABLE_CHANGE = 0.15;

PRINTF_LIKE(2) static void append(Sentences *sentences, const char *format, ...) {
    size_t length = strlen(sentences->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentences->text + length, sizeof sentences->text - length, format, arguments);
    va_end(arguments);
}

static void describe_update(const Changes *changes, Sentences *sentences) {
    bool rescales = fabs(changes->factor - 1) >= NOTABLE_CHANGE, shifts = changes->shift >= NOTABLE_CHANGE;
    if (rescales)
        append(sentences, "The sources' log odds are multiplied by %.2f", changes->factor);
    else
        append(sentences, "The sources' log odds are kept");
    if (shifts)
        append(sentences, ", shifted by %.2f to suit these rows", changes->shift);
    if (changes->correction >= NOTABLE_CHANGE)
        append(sentences, "%s and corrected by about %.2f from the columns", shifts ? "," : "", changes->correction);
    append(sentences, rescales || shifts || changes->correction >= NOTABLE_CHANGE ? "." : " as they are.");
}

Sentences describe_changes(const Model *model) {
    const Changes *changes = model->provenance.changes;
    Sentences sentences = {""};
    bool uses_sources = false;
    for (size_t s = 0; s < model->provenance.n_sources; s++)
        uses_sources |= outcome_is_use(model->provenance.sources[s].outcome);
    const char *rows = uses_sources ? "the rows and the sources' vectors" : "the rows alone";
    if (changes->svm_share == 1)
        append(&sentences, "The model is an SVM on %s.", rows);
    else if (uses_sources && changes->factor != 0)
        describe_update(changes, &sentences);
    else
        append(&sentences, "The log odds are fitted to %s.", rows);
    if (changes->svm_share > 0 && changes->svm_share < 1)
        append(&sentences, " An SVM on %s has %.0f%% of the say.", rows, 100 * changes->svm_share);
    return sentences;
}

Sentences describe_scores(const Model *model) {
    enum { MOST_NAMED = 5 };
    Sentences sentences = {""};
    size_t count = 0;
    for (size_t c = 0; model->schema && c < model->schema->count; c++) {
        const Field *field = &model->schema->fields[c];
        if (field->score != SCORE_NONE && field->role == ROLE_NUMBER && count++ < MOST_NAMED)
            append(&sentences, "%s'%.50s'", count > 1 ? ", " : "The model needs the earlier model's scores in ",
                   field->name);
    }
    if (count > 0)
        append(&sentences, count > MOST_NAMED ? " and others." : ".");
    return sentences;
}

Sentences describe_reduction(const Model *model) {
    const Reduction *reduction = &model->provenance.reduction;
    Sentences sentences = {""};
    append(&sentences, "Cutting %zu vectors down to %zu changed ", reduction->vectors, model_vectors(model));
    append(&sentences,
           type_is_regression((int)model->type) ? "the values of the training rows by about %.3g."
                                                : "the labels of %.1f%% of the training rows.",
           reduction->change);
    return sentences;
}

static void append_column(Sentences *sentences, const Schema *schema, int32_t index) {
    const Field *field = schema_feature(schema, index).field;
    if (field && *field->name)
        append(sentences, "'%.24s'", field->name);
    else
        append(sentences, "column %td", field && schema ? field - schema->fields + 1 : index);
}

Sentences describe_grids(const Model *model) {
    enum { MOST_NAMED = 5 };
    Sentences sentences = {""};
    size_t count = 0;
    for (const Term *term = model->terms; term < model->terms + model->n_terms; term++) {
        const Features *features = &term->scaling.features;
        if (!term->is_grid || features->count == 0 || count++ >= MOST_NAMED)
            continue;
        int32_t first = features->indices[0], last = features->indices[features->count - 1];
        append(&sentences, count > 1 ? ", " : "The model has a value for each cell of ");
        append_column(&sentences, model->schema, first);
        if (model->schema ? schema_feature(model->schema, first).field != schema_feature(model->schema, last).field
                          : first != last) {
            append(&sentences, " by ");
            append_column(&sentences, model->schema, last);
        }
    }
    append(&sentences, count > MOST_NAMED ? " and others." : ".");
    return sentences;
}
