
#include "base/outputs.h"
#include "commands/commands.h"
#include "commands/report.h"
#include "input/models.h"

#include <math.h>
#include <string.h>

enum { DETAIL_INDENT = 4 };

static void print_svm(const accgen_table *table) {
    const char *method = summary_text(table, "method");
    double cost = summary_number(table, "cost");
    double nu = summary_number(table, "nu"), tube = summary_number(table, "epsilon");
    const char *type = summary_text(table, "type");
    bool is_usual = strcmp(type, "c_svc") == 0, has_cost = (is_usual && summary_number(table, "svm_share") != 0) ||
                                                           !isnan(tube) || (is_regression(type) && !isnan(nu));
    printf(method ? "Method %s, " : "A LIBSVM model, ", method);
    if (!is_usual)
        printf("%s, ", type);
    if (method && has_cost)
        printf("C = %g, ", isnan(cost) ? INFINITY : cost); /* a cell holds no infinity */
    if (!isnan(nu) || !isnan(tube))
        printf(isnan(nu) ? "epsilon = %g, " : "nu = %g, ", isnan(nu) ? tube : nu);
    printf("%s kernel", summary_text(table, "kernel"));
    if (!isnan(summary_number(table, "gamma")))
        printf(", gamma = %g", summary_number(table, "gamma"));
}

static void print_making(const accgen_table *table) {
    bool has_values = is_regression(summary_text(table, "type"));
    if (summary_number(table, "is_svm") != 0)
        print_svm(table);
    else
        printf("Method %s, with one function for %s", summary_text(table, "method"),
               has_values ? "the value" : "each class");
    printf(has_values ? "\n" : "\nClasses: %.0f. ", summary_number(table, "classes"));
    printf("Scaling: %s. Sources used: %.0f of %.0f.\n", summary_text(table, "scaling"),
           summary_number(table, "sources_used"), summary_number(table, "sources"));
    if (summary_text(table, "changes"))
        print_wrapped(0, 0, summary_text(table, "changes"));
    if (!isnan(summary_number(table, "rows_behind")))
        printf("Rows that stand behind it: %.0f.\n", summary_number(table, "rows_behind"));
    if (summary_text(table, "grids"))
        print_wrapped(0, 0, summary_text(table, "grids"));
    if (summary_text(table, "needs"))
        print_wrapped(0, 0, summary_text(table, "needs"));
}

static void print_gifts(const accgen_table *table, size_t row) {
    const char *method = summary_text(table, "method");
    int column = printf("%*s%s by class:", DETAIL_INDENT, "",
                        method && strcmp(method, "accgen") == 0 ? "bounds raised" : "vectors given");
    print_by_class(table, row, "gave:", column);
}

static void print_slope(const accgen_table *effects, size_t row, bool has_odds) {
    double slope = accgen_table_number(effects, row, has_odds ? "odds_ratio" : "slope"),
           low = accgen_table_number(effects, row, "low"),
           old = accgen_table_number(effects, row, has_odds ? "old_odds_ratio" : "old_slope");
    const char *label = accgen_table_text(effects, row, "class"), *contrast = accgen_table_text(effects, row, "per");
    char range[64] = "", step[64], before[64] = "", line[2400];
    if (isnan(slope))
        return;
    if (!isnan(low))
        snprintf(range, sizeof range, " (%.3g to %.3g)", low, accgen_table_number(effects, row, "high"));
    if (!isnan(old))
        snprintf(before, sizeof before, "; the old model had %.3g", old);
    snprintf(step, sizeof step, "per %g", accgen_table_number(effects, row, "per"));
    snprintf(line, sizeof line, "%s%s%s %.3g%s %s%s%s",
             has_odds ? "odds ratio"
             : label  ? "log odds"
                      : "slope",
             label ? " of " : "", label ? label : "", slope, range, contrast ? "for " : "", contrast ? contrast : step,
             before);
    print_wrapped(printf("%*s", DETAIL_INDENT - 1, ""), DETAIL_INDENT + 2, line);
}

static void print_effects(const accgen_table *table, const accgen_table *effects) {
    enum { MOST_SHOWN = 10 };
    static const Figure FIGURES[] = {{"share", "share %", 8, 1, false}, {0}};
    const Layout layout = {"column", FIGURES};
    putchar('\n');
    print_headings(effects, &layout);
    for (size_t row = 0; row < accgen_table_rows(effects) && row < MOST_SHOWN; row++) {
        print_row(effects, row, &layout);
        print_slope(effects, row, summary_number(table, "classes") == 2);
    }
    if (accgen_table_rows(effects) > MOST_SHOWN)
        printf("It has %.0f columns. --html and --json show more of them.\n", summary_number(table, "columns"));
}

static void print_explanation(const accgen_table *table) {
    static const Figure FIGURES[] = {{"divergence", "divergence", 11, 2, false},
                                     {"evidence", "evidence", 9, 2, false},
                                     {"weight", "weight", 7, 2, false},
                                     {"vectors", "vectors", 10, 0, false},
                                     {0}};
    const Layout layout = {"source", FIGURES};
    print_making(table);
    if (accgen_table_rows(table) > 0) {
        putchar('\n');
        print_headings(table, &layout);
    }
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        bool used = accgen_table_number(table, row, "used") > 0;
        print_row(table, row, &layout);
        print_wrapped(printf("%*s%s:", DETAIL_INDENT, "", used ? "used" : "skipped"), DETAIL_INDENT + 2,
                      accgen_table_text(table, row, "reason"));
        if (used && summary_number(table, "classes") > 1)
            print_gifts(table, row);
    }
    if (part_named(table, "effects"))
        print_effects(table, part_named(table, "effects"));
    printf("\nThe model holds %.0f %s: %.0f of its own, %.0f from its sources.\n", summary_number(table, "vectors"),
           summary_number(table, "raw_rows") == summary_number(table, "vectors") ? "training rows" : "vectors",
           summary_number(table, "own_vectors"), summary_number(table, "carried_vectors"));
    if (summary_text(table, "reduction"))
        print_wrapped(0, 0, summary_text(table, "reduction"));
    print_wrapped(0, 0, summary_text(table, "sharing"));
    if (summary_text(table, "caution"))
        print_wrapped(0, 0, summary_text(table, "caution"));
}

static void print_importance(const accgen_table *table) {
    enum { MOST_SHOWN = 30 };
    static const Figure FIGURES[] = {{"loss", "loss", 8, 2, false}, {"changed", "changed %", 10, 1, false}, {0}};
    const Layout layout = {"column", FIGURES};
    printf("Each column was shuffled among %.0f rows, and some predictions changed.\n",
           summary_number(table, "judged_rows"));
    if (!isnan(summary_number(table, "score")))
        printf("The loss is in points of %s, from %.1f.\n", metric_words(table), summary_number(table, "score"));
    putchar('\n');
    print_headings(table, &layout);
    for (size_t row = 0; row < accgen_table_rows(table) && row < MOST_SHOWN; row++)
        print_row(table, row, &layout);
    if (accgen_table_rows(table) > MOST_SHOWN)
        printf("--json lists all %zu.\n", accgen_table_rows(table));
}

static bool explain_columns(Console *console, const char *path) {
    DataFile file = {0};
    accgen_model *model = NULL;
    accgen_dataset *data = NULL;
    accgen_table *table = NULL;
    console->result_on_stdout = console->shows_bar = true;
    bool ok = spares_input(NULL, console->files[0]) && spares_input(NULL, path) &&
              data_open_for(&file, console, path, console->files[0], &model) && data_read(&file, true, &data) &&
              succeeded(console, accgen_importance(model, data, console->options, &table, &console->error)) &&
              print_report(console, table, print_importance);
    accgen_table_free(table);
    accgen_dataset_free(data);
    data_close(&file);
    accgen_model_free(model);
    return ok;
}

static bool run(Console *console) {
    bool wants_page = flag_given(console, "--html");
    if (flag_given(console, "--data") && wants_page)
        return complain("--html shows what the model alone holds, and takes no --data");
    if (flag_given(console, "--data"))
        return explain_columns(console, flag_value(console, "--data"));
    accgen_model *model = NULL;
    accgen_table *table = NULL;
    console->result_on_stdout = true;
    bool ok =
        spares_input(NULL, console->files[0]) && check_page(console) &&
        model_open(console, console->files[0], &model) &&
        succeeded(console, accgen_effects(model, console->options, &table, &console->error)) &&
        (!wants_page || !summary_text(table, "no_effects") || complain("%s", summary_text(table, "no_effects"))) &&
        print_report(console, table, print_explanation);
    accgen_table_free(table);
    accgen_model_free(model);
    return ok;
}

static const Flag FLAGS[] = {
    JSON_FLAG,
    HTML_FLAG,
    {"--data", "FILE", .help = "Shows instead which columns matter on these rows, by shuffling each."},
    {"--threads", "N", "threads"},
    {"--seed", "N", "seed"},
    {0}};
static const FlagGroup GROUPS[] = {{"The report", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "MODEL\n\nShows what MODEL took from each of its sources and why, what it has learnt "
                            "of\neach column, and what sharing it reveals.";
const Command EXPLAIN = {"explain", "show what a model took from which source, and why", USAGE, GROUPS, 1, 1, run};
