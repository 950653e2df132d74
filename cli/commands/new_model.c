#include "commands/new_model.h"

#include "commands/report.h"

#include <string.h>

ModelPath model_path(const Console *console) {
    const char *data = console->files[0], *given = console->files[1];
    ModelPath path;
    snprintf(path.text, sizeof path.text, given || strcmp(data, "-") == 0 ? "%s" : "%s.model",
             given ? given : base_name(data));
    return path;
}

static void print_sources_like(const accgen_table *table, size_t first, FILE *out) {
    enum { MOST_NAMED = 4 };
    const char *outcome = accgen_table_text(table, first, "outcome");
    size_t count = 0;
    fputs(accgen_table_number(table, first, "used") > 0 ? "  used" : "  skipped", out);
    for (size_t row = first; row < accgen_table_rows(table); row++)
        if (strcmp(accgen_table_text(table, row, "outcome"), outcome) == 0 && count++ < MOST_NAMED)
            fprintf(out, "%s %s", count > 1 ? "," : "", accgen_table_text(table, row, "source"));
    if (count > MOST_NAMED)
        fprintf(out, " and %zu more", count - MOST_NAMED);
    fprintf(out, ": %s\n", accgen_table_text(table, first, "reason"));
}

/* A line for each outcome, even under -q: a model that used no source is not what the user asked for. */
static bool print_verdicts(Console *console, const accgen_model *model) {
    accgen_table *table;
    if (!succeeded(console, accgen_explain(model, &table, &console->error)))
        return false;
    FILE *out = console->quiet || console->result_on_stdout ? stderr : stdout;
    if (accgen_table_rows(table) > 0)
        fprintf(out, "Sources used: %.0f of %zu\n", summary_number(table, "sources_used"), accgen_table_rows(table));
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        size_t first = 0;
        while (strcmp(accgen_table_text(table, first, "outcome"), accgen_table_text(table, row, "outcome")) != 0)
            first++;
        if (first == row)
            print_sources_like(table, row, out);
    }
    accgen_table_free(table);
    return true;
}

bool save_new_model(Console *console, const accgen_model *model, const char *path) {
    console->shows_bar = false;
    console_release_warnings(console);
    if (accgen_model_save(model, path, console->options, &console->error) != ACCGEN_OK)
        return !signals_came() && complain("can't save model to file %s: %s", path, console->error.message);
    return print_verdicts(console, model);
}
