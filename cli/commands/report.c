#include "commands/report.h"

#include "base/outputs.h"
#include "input/data.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { LEAST_NAME_WIDTH = 12 };

/* In characters of UTF-8. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static int name_width(const accgen_table *table, const Layout *layout) {
    int room = PAGE_WIDTH, widest = LEAST_NAME_WIDTH;
    for (const Figure *figure = layout->figures; figure->column; figure++)
        room -= 1 + figure->width;
    for (size_t row = 0; row < accgen_table_rows(table); row++) {
        int width = width_of(accgen_table_text(table, row, layout->name_column));
        widest = width > widest ? width : widest;
    }
    return widest < room || room < LEAST_NAME_WIDTH ? widest : room;
}

void print_headings(const accgen_table *table, const Layout *layout) {
    printf("%-*s", name_width(table, layout), layout->name_column);
    for (const Figure *figure = layout->figures; figure->column; figure++)
        printf(" %*s", figure->width, figure->heading);
    putchar('\n');
}

static void print_figure(const Figure *figure, double number) {
    char text[32] = "-";
    if (!isnan(number) &&
        snprintf(text, sizeof text, figure->has_sign ? "%+.*f" : "%.*f", figure->decimals, number) > figure->width)
        snprintf(text, sizeof text, "%.2g", number);
    printf(" %*s", figure->width, text);
}

void print_row(const accgen_table *table, size_t row, const Layout *layout) {
    const char *name = accgen_table_text(table, row, layout->name_column);
    int width = name_width(table, layout), spare = width - width_of(name);
    printf("%s%s%*s", name, spare < 0 ? "\n" : "", spare < 0 ? width : spare, ""); /* a long name gets its own line */
    for (const Figure *figure = layout->figures; figure->column; figure++)
        print_figure(figure, accgen_table_number(table, row, figure->column));
    putchar('\n');
}

void print_by_class(const accgen_table *table, size_t row, const char *prefix, int column) {
    enum { INDENT = 5 };
    const char *name;
    for (size_t c = 0; (name = accgen_table_column(table, c)); c++) {
        if (strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        char cell[80], label[60];
        printable(name + strlen(prefix), label, sizeof label);
        if (column + snprintf(cell, sizeof cell, " %s=%.0f", label, accgen_table_number(table, row, name)) > PAGE_WIDTH)
            column = printf("\n%*s", INDENT, "") - 1;
        column += printf("%s", cell);
    }
    putchar('\n');
}

void log_errors(Console *console, const accgen_table *scores, const char *prefix, const char *suffix, bool is_table) {
    double rmse = summary_number(scores, "rmse");
    if (isnan(rmse))
        return;
    console_log(console, "%sMean squared error = %g%s", prefix, rmse * rmse, suffix);
    console_log(console, "%sSquared correlation coefficient = %g%s", prefix,
                summary_number(scores, "squared_correlation"), suffix);
    if (is_table)
        console_log(console, "RMSE = %g, MAE = %g, R^2 = %g", rmse, summary_number(scores, "mae"),
                    summary_number(scores, "r2"));
}

void log_noise(Console *console, const accgen_model *model, const char *space) {
    double sigma;
    if (accgen_model_part(model, "noise", &sigma, 1) > 0)
        console_log(console,
                    "Prob. model for test data: target value = predicted value + z,\n"
                    "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%s%g",
                    space, sigma);
}

void log_further_scores(Console *console, const accgen_table *scores, bool is_table) {
    console->result_on_stdout |= !is_table; /* scripts for LIBSVM expect no further line there */
    if (!isnan(summary_number(scores, "auc")))
        console_log(console, "AUC = %g, Brier score = %g", summary_number(scores, "auc"),
                    summary_number(scores, "brier"));
    if (is_table && accgen_table_rows(scores) > 0)
        console_log(console, "Balanced accuracy = %g%%", summary_number(scores, "balanced"));
}

void log_recalls(Console *console, const accgen_table *scores) {
    size_t largest = (size_t)summary_number(scores, "majority_row");
    console_log(console, "Majority baseline = %g%% (always %.40s)",
                100 * accgen_table_number(scores, largest, "labelled") / summary_number(scores, "labelled"),
                accgen_table_text(scores, largest, "class"));
    for (size_t c = 0; c < accgen_table_rows(scores); c++)
        console_log(console, "Recall of %.40s = %g%% (%.0f/%.0f)", accgen_table_text(scores, c, "class"),
                    accgen_table_number(scores, c, "accuracy"), accgen_table_number(scores, c, "right"),
                    accgen_table_number(scores, c, "labelled"));
}

/* JSON is UTF-8, and a file's name need not be: then its other bytes become question marks. */
static json_t *json_of_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char ascii[1024];
    snprintf(ascii, sizeof ascii, "%s", text);
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    return json_string(ascii);
}

static json_t *json_of_cell(const accgen_table *table, size_t row, const char *column) {
    const char *text = accgen_table_text(table, row, column);
    double number = accgen_table_number(table, row, column);
    if (text || isnan(number))
        return text ? json_of_text(text) : json_null();
    return number == floor(number) && fabs(number) < 1e15 ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *json_of_row(const accgen_table *table, size_t row) {
    json_t *object = json_object();
    const char *column;
    for (size_t c = 0; (column = accgen_table_column(table, c)); c++) {
        if (json_object_set_new(object, column, json_of_cell(table, row, column)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static bool add_rows(json_t *object, const char *name, const accgen_table *table) {
    json_t *rows = json_array();
    bool ok = json_object_set_new(object, name, rows) == 0;
    for (size_t row = 0; ok && row < accgen_table_rows(table); row++)
        ok = json_array_append_new(rows, json_of_row(table, row)) == 0;
    return ok;
}

bool check_page(const Console *console) {
    const char *page = flag_value(console, "--html");
    for (size_t i = 0; page && i < console->n_files; i++)
        if (!spares_input(page, console->files[i]))
            return false;
    return !page || (spares_input(page, flag_value(console, "--labels")) && can_write(page, "the page"));
}

static bool save_page(Console *console, const accgen_table *table, const char *path) {
    char subject[1024];
    bool has_model = console->files[1] && isnan(summary_number(table, "models"));
    const char *alone = strcmp(summary_text(table, "report"), "explain") == 0 ? "The model %s%s" : "The rows of %s%s";
    snprintf(subject, sizeof subject, has_model ? "The rows of %s, and the model %s" : alone,
             base_name(console->files[0]), has_model ? base_name(console->files[1]) : "");
    accgen_output *page = NULL, *file = NULL;
    accgen_error *error = &console->error;
    size_t size = 0;
    const char *bytes = succeeded(console, accgen_table_to_html(table, subject, &page, error))
                            ? accgen_output_bytes(page, &size)
                            : NULL;
    bool ok = bytes && succeeded(console, accgen_output_open(path, &file, error)) &&
              succeeded(console, accgen_output_write(file, bytes, size, error)) &&
              succeeded(console, accgen_output_commit(file, error));
    accgen_output_free(page);
    accgen_output_free(file);
    return ok;
}

bool print_report(Console *console, const accgen_table *table, void (*print)(const accgen_table *table)) {
    const char *page = flag_value(console, "--html"), *name;
    if (page && !save_page(console, table, page))
        return false;
    if (page && is_standard_output(page))
        return true;
    if (!flag_given(console, "--json")) {
        print(table);
        return true;
    }
    json_t *whole = json_of_row(accgen_table_summary(table), 0);
    bool ok = add_rows(whole, "rows", table);
    const accgen_table *part;
    for (size_t i = 0; ok && (part = accgen_table_part(table, i, &name)); i++)
        ok = add_rows(whole, name, part);
    ok = ok && json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0 && putchar('\n') != EOF;
    json_decref(whole);
    return ok || complain("can't write the report");
}
