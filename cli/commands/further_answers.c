#include "commands/further_answers.h"

#include "base/cells.h"
#include "commands/report.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

LabelText label_text(const accgen_model *model, double label) {
    LabelText spelt;
    const char *name = accgen_model_label_name(model, label);
    if (name)
        snprintf(spelt.text, sizeof spelt.text, "%s", name);
    else
        snprintf(spelt.text, sizeof spelt.text, "%ld", (long)label);
    return spelt;
}

/* No row has more reasons than the model has columns that give features. */
static size_t most_reasons(const accgen_model *model) {
    size_t count = accgen_model_columns(model), n_roles = accgen_model_part(model, "column_roles", NULL, 0);
    double *roles = n_roles ? calloc(n_roles, sizeof *roles) : NULL;
    if (roles)
        count = accgen_model_part(model, "column_roles", roles, n_roles);
    for (size_t c = 0; roles && c < n_roles; c++)
        count -= roles[c] > 1;
    free(roles);
    return count;
}

bool further_answers_open(Console *console, const accgen_model *model, FurtherAnswers *further) {
    long n_reasons = 0;
    *further = (FurtherAnswers){model, flag_given(console, "--confidence"), flag_given(console, "--novelty")};
    if (!parse_whole("--reasons", flag_value(console, "--reasons"), 1, INT_MAX, &n_reasons))
        return false;
    double first_index = 1;
    accgen_model_part(model, "index_range", &first_index, 1);
    further->first_index = accgen_model_column_name(model, 0) ? 1 : (size_t)first_index;
    further->n_reasons =
        n_reasons > 1 && (size_t)n_reasons > most_reasons(model) ? most_reasons(model) : (size_t)n_reasons;
    return true;
}

bool further_answers_find(Console *console, const accgen_dataset *data, const double *labels, FurtherAnswers *further) {
    const accgen_model *model = further->model;
    const accgen_options *options = console->options;
    accgen_error *error = &console->error;
    size_t rows = accgen_dataset_rows(data) + 1, count = further->n_reasons;
    bool has_ranges = is_regression(accgen_model_type(model));
    further->ranges = calloc(rows, (4 + count) * sizeof(double));
    further->possible = calloc(rows, further->has_confidence ? accgen_model_classes(model) : 1);
    further->columns = calloc(rows, (count + 1) * sizeof(size_t));
    further->cell = calloc(further->has_confidence ? accgen_model_classes(model) : 1, sizeof(LabelText){0}.text);
    if (!further->cell || !further->ranges || !further->possible || !further->columns)
        return complain("out of memory");
    further->novelties = further->ranges + 2 * rows;
    further->baselines = further->novelties + rows;
    further->amounts = further->baselines + rows;
    return (!further->has_confidence ||
            succeeded(console, has_ranges ? accgen_predict_interval(model, data, options, further->ranges, error)
                                          : accgen_predict_set(model, data, options, further->possible, error))) &&
           (!further->has_novelty ||
            succeeded(console, accgen_novelty(model, data, options, further->novelties, error))) &&
           (count == 0 || succeeded(console, accgen_reasons(model, data, labels, count, options, further->columns,
                                                            further->amounts, further->baselines, error)));
}

void further_answers_free(FurtherAnswers *further) {
    free(further->ranges);
    free(further->possible);
    free(further->columns);
    free(further->cell);
    *further = (FurtherAnswers){further->model, further->has_confidence, further->has_novelty, further->n_reasons,
                                further->first_index};
}

void print_confidence_headings(const FurtherAnswers *further, FILE *text) {
    if (further->has_confidence)
        fputs(is_regression(accgen_model_type(further->model)) ? ",low,high" : ",possible", text);
}

/* One cell, with a bar between the labels. */
static void print_possible(const accgen_model *model, const unsigned char *possible, char *cell, FILE *text) {
    size_t n_classes = accgen_model_classes(model), length = 0;
    for (size_t c = 0; c < n_classes; c++)
        if (possible[c])
            length += (size_t)snprintf(cell + length, sizeof(LabelText), "%s%.1000s", length ? "|" : "",
                                       label_text(model, accgen_model_label(model, c)).text);
    print_cell(text, length ? cell : "", ',');
}

void print_confidence(const FurtherAnswers *further, size_t row, FILE *text) {
    if (further->has_confidence && is_regression(accgen_model_type(further->model))) {
        fprintf(text, ",%.17g,%.17g", further->ranges[2 * row], further->ranges[2 * row + 1]);
    } else if (further->has_confidence) {
        fputc(',', text);
        print_possible(further->model, further->possible + row * accgen_model_classes(further->model), further->cell,
                       text);
    }
}

void print_reason_headings(const FurtherAnswers *further, FILE *text) {
    fputs(further->has_novelty ? ",novelty" : "", text);
    fputs(further->n_reasons ? ",baseline" : "", text);
    for (size_t i = 1; i <= further->n_reasons; i++)
        fprintf(text, ",reason_%zu,amount_%zu", i, i);
}

static void print_column(const FurtherAnswers *further, size_t column, FILE *text) {
    const accgen_model *model = further->model;
    const char *name = accgen_model_column_name(model, column);
    if (name && *name)
        print_cell(text, name, ',');
    else
        fprintf(text, name ? "column %zu" : "feature %zu", column + further->first_index);
}

void print_reasons(const FurtherAnswers *further, size_t row, FILE *text) {
    if (further->has_novelty)
        fprintf(text, ",%g", further->novelties[row]);
    if (further->n_reasons)
        fprintf(text, ",%.15g", further->baselines[row]);
    for (size_t i = row * further->n_reasons; i < (row + 1) * further->n_reasons; i++) {
        fputc(',', text);
        if (further->columns[i] != SIZE_MAX)
            print_column(further, further->columns[i], text);
        fprintf(text, ",%.15g", further->amounts[i]);
    }
}
