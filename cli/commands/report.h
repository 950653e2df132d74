/* Prints the library's tables, for a terminal or as JSON. */
#ifndef ACCGEN_CLI_COMMANDS_REPORT_H
#define ACCGEN_CLI_COMMANDS_REPORT_H

#include <string.h>

#include "base/arguments.h"

static inline double summary_number(const accgen_table *table, const char *column) {
    return accgen_table_number(accgen_table_summary(table), 0, column);
}

static inline const char *summary_text(const accgen_table *table, const char *column) {
    return accgen_table_text(accgen_table_summary(table), 0, column);
}

/* NULL if the table has no such part. */
static inline const accgen_table *part_named(const accgen_table *table, const char *wanted) {
    const accgen_table *part;
    const char *name;
    for (size_t i = 0; (part = accgen_table_part(table, i, &name)) && strcmp(name, wanted) != 0;)
        i++;
    return part;
}

/* The summary's metric, for a sentence. */
static inline const char *metric_words(const accgen_table *table) {
    const char *metric = summary_text(table, "metric");
    return strcmp(metric, "skill") == 0      ? "skill"
           : strcmp(metric, "r2") == 0       ? "R^2 in percent"
           : strcmp(metric, "balanced") == 0 ? "balanced accuracy"
                                             : "accuracy";
}

/* A column of numbers. */
typedef struct {
    const char *column, *heading;
    int width, decimals;
    bool has_sign;
} Figure;

/* A name, and then the figures. The names get what those leave of the page. */
typedef struct {
    const char *name_column;
    const Figure *figures; /* up to one without a column */
} Layout;

void print_headings(const accgen_table *table, const Layout *layout);
void print_row(const accgen_table *table, size_t row, const Layout *layout);

/* Ends a line that has reached `column` with LABEL=NUMBER for each of a row's cells that is named PREFIX LABEL. */
void print_by_class(const accgen_table *table, size_t row, const char *prefix, int column);

static inline bool is_regression(const char *type) {
    return strstr(type, "_svr") != NULL;
}

/* A regression's scores in LIBSVM's words, which `prefix` and `suffix` surround. For a table, RMSE, MAE and R^2 too. */
void log_errors(Console *console, const accgen_table *scores, const char *prefix, const char *suffix, bool is_table);

/* LIBSVM's lines on a regression's noise, if the model has it. */
void log_noise(Console *console, const accgen_model *model, const char *space);

/* From a report of scores: the AUC and the Brier score if it has them. For a table also the balanced accuracy. */
void log_further_scores(Console *console, const accgen_table *scores, bool is_table);
/* The majority baseline and each class's recall. */
void log_recalls(Console *console, const accgen_table *scores);

/* With --json, one object: the summary's cells, "rows", and any further tables. Otherwise by `print`. With --html it
 * writes a page too. */
bool print_report(Console *console, const accgen_table *table, void (*print)(const accgen_table *table));

/* Before the work: that the page of --html can be written, and is none of the files. */
bool check_page(const Console *console);

#define HTML_FLAG                                                                                                      \
    { "--html", "PAGE", .help = "Also writes the report as one web page, with plots." }

#define JSON_FLAG                                                                                                      \
    { "--json", .help = "Prints the same as one JSON object." }

#endif
