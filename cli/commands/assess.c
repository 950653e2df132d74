#include "commands/commands.h"
#include "commands/report.h"
#include "commands/train_flags.h"
#include "input/models.h"
#include "input/scores.h"

#include <math.h>
#include <string.h>

enum { MOST_SHOWN_CLASSES = 8, CLASS_WIDTH = 8, MOST_FILES = 32 };

static void print_figures(const accgen_table *table) {
    static const Figure FIGURES[] = {
        {"value", "value", 9, 3, false}, {"low", "from", 9, 3, false}, {"high", "to", 9, 3, false}, {0}};
    const Layout layout = {"name", FIGURES};
    print_headings(table, &layout);
    for (size_t row = 0; row < accgen_table_rows(table); row++)
        if (!isnan(accgen_table_number(table, row, "value")))
            print_row(table, row, &layout);
}

/* With many classes, only each one's recall fits the page. */
static void print_confusion(const accgen_table *confusion) {
    Figure figures[MOST_SHOWN_CLASSES + 2] = {0};
    size_t count = accgen_table_rows(confusion) < MOST_SHOWN_CLASSES ? accgen_table_rows(confusion) : 0;
    for (size_t c = 0; c < count; c++) {
        const char *column = accgen_table_column(confusion, c + 1), *label = accgen_table_text(confusion, c, "class");
        figures[c] = (Figure){column, label, strlen(label) > CLASS_WIDTH ? (int)strlen(label) : CLASS_WIDTH};
    }
    figures[count] = (Figure){"recall", "recall %", CLASS_WIDTH, 1};
    const Layout layout = {"class", figures};
    puts(count ? "\nThe rows of each true class, by the model's answer:" : "");
    print_headings(confusion, &layout);
    for (size_t row = 0; row < accgen_table_rows(confusion); row++)
        print_row(confusion, row, &layout);
}

static void print_thresholds(const accgen_table *thresholds, const char *event) {
    printf("\nIn percent, if a row is taken for '%s' from a threshold on:\nthreshold sensitivity specificity   "
           "precision\n",
           event);
    for (size_t row = 0; row < accgen_table_rows(thresholds); row++) {
        printf("%9.2f", accgen_table_number(thresholds, row, "threshold"));
        for (const char *const *column = (const char *[]){"sensitivity", "specificity", "precision", NULL}; *column;
             column++) {
            double number = accgen_table_number(thresholds, row, *column);
            printf(isnan(number) ? "           -" : " %11.1f", number);
        }
        putchar('\n');
    }
}

static void print_by(const accgen_table *table, const accgen_table *by) {
    static const Figure FIGURES[] = {{"rows", "rows", 8, 0, false},
                                     {"value", "value", 9, 3, false},
                                     {"low", "from", 9, 3, false},
                                     {"high", "to", 9, 3, false},
                                     {0}};
    const Layout layout = {"by", FIGURES};
    for (size_t figure = 0, count = accgen_table_rows(table); figure < count; figure++) {
        if (isnan(accgen_table_number(table, figure, "value")))
            continue;
        printf("\n%s:\n", accgen_table_text(table, figure, "name"));
        print_headings(by, &layout);
        for (size_t row = figure; row < accgen_table_rows(by); row += count)
            print_row(by, row, &layout);
    }
}

static void print_assessment(const accgen_table *table) {
    const accgen_table *part;
    printf("%.0f labelled rows. A figure has a 95%% interval unless the rows are too few.\n\n",
           summary_number(table, "judged_rows"));
    print_figures(table);
    if ((part = part_named(table, "confusion")))
        print_confusion(part);
    if ((part = part_named(table, "thresholds")))
        print_thresholds(part, summary_text(table, "positive"));
    if ((part = part_named(table, "by")))
        print_by(table, part);
    putchar('\n');
    print_wrapped(0, 0, summary_text(table, "verdict"));
}

static void print_side_by_side(const accgen_table *table) {
    static const Figure FIGURES[] = {{"value", "value", 9, 3, false},
                                     {"difference", "less first", 11, 3, true},
                                     {"difference_low", "from", 9, 3, true},
                                     {"difference_high", "to", 9, 3, true},
                                     {0}};
    const Layout layout = {"model", FIGURES};
    size_t count = accgen_table_rows(table) / (size_t)summary_number(table, "models");
    printf("%.0f labelled rows. A difference has a 95%% interval unless the rows are too few.\n",
           summary_number(table, "judged_rows"));
    for (size_t figure = 0; figure < count; figure++) {
        printf("\n%s:\n", accgen_table_text(table, figure, "name"));
        print_headings(table, &layout);
        for (size_t row = figure; row < accgen_table_rows(table); row += count)
            print_row(table, row, &layout);
    }
    putchar('\n');
    print_wrapped(0, 0, summary_text(table, "verdict"));
}

/* The scores come first, as the earlier model. */
typedef struct {
    size_t count, n_scores;
    const char *names[MOST_FILES];
    ModelRows rows[MOST_FILES];
} Contenders;

static bool list_contenders(Console *console, Contenders *all) {
    for (; scores_flag(console, all->count) && all->count < MOST_FILES; all->count++)
        all->names[all->count] = scores_flag(console, all->count);
    if (all->count == 0 && !console->files[1] && flag_given(console, "--scores-file"))
        all->count++;
    all->n_scores = all->count;
    bool ok = true;
    for (size_t i = 1; ok && i < MOST_FILES && console->files[i]; i++) {
        ok = (all->count < MOST_FILES || complain("assess takes up to %d models", MOST_FILES)) &&
             spares_input(NULL, console->files[i]);
        if (ok)
            all->names[all->count++] = console->files[i];
    }
    return ok && (all->count > 0 || complain("give a MODEL, or --scores")) &&
           (all->count == 1 || strcmp(*console->files, "-") != 0 ||
            complain("each model reads DATA in its own way, so it must be a file"));
}

static bool assess(Console *console, const Contenders *all) {
    const accgen_model *models[MOST_FILES];
    const accgen_dataset *data[MOST_FILES];
    accgen_table *table = NULL;
    for (size_t m = 0; m < all->count; m++) {
        models[m] = all->rows[m].model;
        data[m] = all->rows[m].data;
    }
    console->shows_bar = true;
    bool ok = succeeded(console, all->count > 1 ? accgen_assess_together(models, data, all->names, all->count,
                                                                         console->options, &table, &console->error)
                                                : accgen_assess(all->rows->model, all->rows->data, console->options,
                                                                &table, &console->error)) &&
              print_report(console, table, all->count > 1 ? print_side_by_side : print_assessment);
    accgen_table_free(table);
    return ok;
}

/* From the last, since a model's file says whether the others are for values. */
static bool run(Console *console) {
    Contenders all = {0};
    console->result_on_stdout = true;
    bool ok =
        spares_inputs(console, flag_value(console, "--html")) && list_contenders(console, &all) && check_page(console);
    for (size_t m = all.count; ok && m-- > 0;)
        ok = model_rows_read(console, *console->files, m < all.n_scores ? NULL : all.names[m],
                             m < all.n_scores ? all.names[m] : NULL, &all.rows[m]);
    ok = ok && assess(console, &all);
    for (size_t m = 0; m < all.count; m++)
        model_rows_free(&all.rows[m]);
    return ok;
}

static const Flag FLAGS[] = {JSON_FLAG,
                             HTML_FLAG,
                             SCORES_FLAG,
                             SCORES_FILE_FLAG,
                             VALUES_FLAG,
                             {"--by", "COLUMN", "by", .needs_table = true},
                             {"--group", "COLUMN", "group", .needs_table = true},
                             {"--confidence", "P",
                              .help = "Also says how often the ranges, or the possible labels, hold the truth.",
                              .option = "confidence"},
                             {"--positive", "LABEL", "positive"},
                             {"--threshold", "P", "threshold"},
                             {"-q", .help = "Prints no progress.", take_quiet},
                             {"--threads", "N", "threads"},
                             {0}};
static const FlagGroup GROUPS[] = {{"The report", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "DATA [MODEL...]\n\nSays how good MODEL is on the labelled rows of DATA, with 95% "
                            "intervals. Several\nmodels are shown side by side.";
const Command ASSESS = {"assess", "measure how good a model is on labelled rows", USAGE, GROUPS, 1, MOST_FILES, run};
