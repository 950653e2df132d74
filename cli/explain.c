#include "arguments.h"
#include "commands.h"
#include "outputs.h"
#include "report.h"

#include <math.h>
#include <string.h>

enum { FLAG_JSON = FLAG_OWN, DETAIL_INDENT = 4 };

static void usage(void) {
    puts("Usage: accgen explain [options] MODEL\n\n"
         "Shows what MODEL took from each of its sources and why, and whose training rows\n"
         "it holds.\n");
    print_flag("--json", "Prints the same as one JSON object.");
}

static Arguments take_flag(void *json, int flag, const char *value) {
    (void)value;
    *(bool *)json = flag == FLAG_JSON;
    return ARGUMENTS_GOOD;
}

static void print_making(const accgen_table *summary) {
    const char *method = accgen_table_text(summary, 0, "method");
    double cost = accgen_table_number(summary, 0, "cost");
    if (method)
        printf("Method %s, C = %g, ", method, isnan(cost) ? INFINITY : cost); /* a cell holds no infinity */
    else
        printf("A LIBSVM model, ");
    printf("%s kernel", accgen_table_text(summary, 0, "kernel"));
    if (!isnan(accgen_table_number(summary, 0, "gamma")))
        printf(", gamma = %g", accgen_table_number(summary, 0, "gamma"));
    printf("\nClasses: %.0f. Scaling: %s. Sources used: %.0f of %.0f.\n", accgen_table_number(summary, 0, "classes"),
           accgen_table_text(summary, 0, "scaling"), accgen_table_number(summary, 0, "sources_used"),
           accgen_table_number(summary, 0, "sources"));
}

static void print_gifts(const accgen_table *table, size_t row) {
    const char *method = accgen_table_text(accgen_table_summary(table), 0, "method"), *name;
    int column = printf("%*s%s by class:", DETAIL_INDENT, "",
                        method && strcmp(method, "accgen") == 0 ? "bounds raised" : "vectors given");
    for (size_t c = 0; (name = accgen_table_column(table, c)); c++) {
        if (strncmp(name, "gave:", 5) != 0)
            continue;
        char gift[80], label[60];
        if (column + snprintf(gift, sizeof gift, " %s=%.0f", printable(name + 5, label, sizeof label),
                              accgen_table_number(table, row, name)) >
            PAGE_WIDTH)
            column = printf("\n%*s", DETAIL_INDENT + 1, "") - 1;
        column += printf("%s", gift);
    }
    putchar('\n');
}

static void print_explanation(const accgen_table *table) {
    static const Figure FIGURES[] = {{"divergence", "divergence", 11, 2, false},
                                     {"evidence", "evidence", 9, 2, false},
                                     {"weight", "weight", 7, 2, false},
                                     {"vectors", "rows held", 10, 0, false},
                                     {0}};
    const Layout layout = {"source", FIGURES};
    const accgen_table *summary = accgen_table_summary(table);
    print_making(summary);
    if (accgen_table_rows(table) > 0) {
        putchar('\n');
        print_headings(table, &layout);
    }
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        bool used = accgen_table_number(table, row, "used") > 0;
        print_row(table, row, &layout);
        print_wrapped(printf("%*s%s:", DETAIL_INDENT, "", used ? "used" : "skipped"), DETAIL_INDENT + 2,
                      accgen_table_text(table, row, "reason"));
        if (used)
            print_gifts(table, row);
    }
    printf("\nThe model holds %.0f training rows: %.0f of its own, %.0f from its sources.\n"
           "Whoever gets the model can read them.\n",
           accgen_table_number(summary, 0, "vectors"), accgen_table_number(summary, 0, "own_vectors"),
           accgen_table_number(summary, 0, "carried_vectors"));
}

static bool run(Console *console, const char *path, bool json) {
    accgen_model *model = NULL;
    accgen_table *table = NULL;
    bool ok = spares_input(NULL, path) &&
              succeeded(console, accgen_model_load(path, console->options, &model, &console->error)) &&
              succeeded(console, accgen_explain(model, &table, &console->error));
    if (ok && json)
        ok = print_json(table);
    else if (ok)
        print_explanation(table);
    accgen_table_free(table);
    accgen_model_free(model);
    return ok;
}

int explain_command(int argc, char **argv) {
    static const struct option FLAGS[] = {
        {"json", no_argument, NULL, FLAG_JSON}, {"help", no_argument, NULL, FLAG_HELP}, {0}};
    Console console;
    bool json = false;
    int code = 1;
    if (console_open(&console) &&
        arguments_read(&(Syntax){argc, argv, ":", FLAGS, take_flag, 1, 1, usage}, &console, &json, &code))
        code = !run(&console, argv[optind], json);
    console_close(&console);
    return code;
}
