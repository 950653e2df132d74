/* Reads, predicts and writes a few megabytes at a time, so memory does not grow with the rows. */
#include "commands/commands.h"
#include "commands/further_answers.h"
#include "commands/report.h"
#include "commands/train_flags.h"
#include "input/models.h"
#include "input/scores.h"

#include "base/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Flag FLAGS[] = {
    {"-b", "0|1", .help = "With 1, adds each class's probability, and takes the most probable class."},
    {"--threshold", "P", "threshold"},
    {"--decision", .help = "Adds the decision value of each pair of classes."},
    {"--confidence", "P", "confidence"},
    {"--novelty", .help = "Adds the percentage of training rows that lie nearer to what the model knows."},
    {"--reasons", "N", .help = "Adds the N columns that moved the answer most, with their amounts."},
    VALUES_FLAG,
    SCORES_FILE_FLAG,
    {"--id", "COLUMN", "id", .needs_table = true},
    {"-q", .help = "Prints no accuracy.", take_quiet},
    {"--threads", "N", "threads"},
    {0}};

typedef struct {
    Console *console;
    long probabilities; /* are printed */
    bool has_threshold;
    bool decisions;
    accgen_model *model;
    DataFile file;
    accgen_output *output;
    bool has_begun;
    bool is_exact; /* in its probabilities, as a table of coefficients is */
    accgen_scores *scores;
    FurtherAnswers further;
} Prediction;

/* A piece of the data's results: per row a label, and `widths` probabilities and decision values. */
typedef struct {
    const Prediction *prediction;
    const accgen_dataset *data;
    size_t rows, widths[2];
    double *labels, *columns[2];
} Results;

static bool is_classifier(const accgen_model *model) {
    return strstr(accgen_model_type(model), "_svc") != NULL;
}

/* LIBSVM's output has no room for further answers. */
static bool writes_csv(const Prediction *prediction) {
    return prediction->file.sheet || has_further_answers(&prediction->further);
}

static void print_id(const char *id, FILE *text) {
    if (id) {
        print_cell(text, id, ',');
        fputc(',', text);
    }
}

static void print_table_headings(const Prediction *prediction, const char *id_name, FILE *text) {
    const accgen_model *model = prediction->model;
    size_t classes = accgen_model_classes(model);
    char heading[2080];
    print_id(id_name && !*id_name ? "id" : id_name, text);
    fputs("predicted", text);
    print_confidence_headings(&prediction->further, text);
    for (size_t c = 0; prediction->probabilities && c < classes; c++) {
        snprintf(heading, sizeof heading, "P(%s)", label_text(model, accgen_model_label(model, c)).text);
        fputc(',', text);
        print_cell(text, heading, ',');
    }
    if (prediction->decisions && !is_classifier(model))
        fputs(",f", text);
    for (size_t a = 0; prediction->decisions && is_classifier(model) && a < classes; a++) {
        for (size_t b = a + 1; b < classes; b++) {
            snprintf(heading, sizeof heading, "f(%s vs %s)", label_text(model, accgen_model_label(model, a)).text,
                     label_text(model, accgen_model_label(model, b)).text);
            fputc(',', text);
            print_cell(text, heading, ',');
        }
    }
    print_reason_headings(&prediction->further, text);
    fputc('\n', text);
}

static void print_label(const Prediction *prediction, double label, FILE *text) {
    const char *name = accgen_model_label_name(prediction->model, label);
    char room[1024];
    if (!name)
        fprintf(text, "%.17g", label);
    else if (writes_csv(prediction))
        print_cell(text, name, ',');
    else
        fputs(printable(name, room, sizeof room), text);
}

static void print_results(const void *context, FILE *text) {
    const Results *results = context;
    const Prediction *prediction = results->prediction;
    if (!prediction->has_begun && writes_csv(prediction)) {
        print_table_headings(prediction, accgen_dataset_id_name(results->data), text);
    } else if (!prediction->has_begun && prediction->probabilities && !is_classifier(prediction->model)) {
        fputs("label normal outlier\n", text);
    } else if (!prediction->has_begun && prediction->probabilities) {
        fputs("labels", text);
        for (size_t c = 0; c < accgen_model_classes(prediction->model); c++) {
            fputc(' ', text);
            print_label(prediction, accgen_model_label(prediction->model, c), text);
        }
        fputc('\n', text);
    }
    for (size_t row = 0; row < results->rows; row++) {
        print_id(accgen_dataset_id(results->data, row), text);
        print_label(prediction, results->labels[row], text);
        print_confidence(&prediction->further, row, text);
        for (size_t part = 0; part < 2; part++)
            for (size_t i = 0; i < results->widths[part]; i++)
                fprintf(text, part || prediction->is_exact ? "%c%.17g" : "%c%g", writes_csv(prediction) ? ',' : ' ',
                        results->columns[part][row * results->widths[part] + i]);
        print_reasons(&prediction->further, row, text);
        fputc('\n', text);
    }
}

static bool predict_piece(Prediction *prediction, const accgen_dataset *data) {
    Console *console = prediction->console;
    size_t classes = accgen_model_classes(prediction->model);
    bool has_probabilities = prediction->probabilities || prediction->has_threshold;
    Results results = {prediction, data, accgen_dataset_rows(data)};
    results.widths[0] = prediction->probabilities ? classes : 0;
    results.widths[1] = prediction->decisions ? classes * (classes - 1) / 2 : 0;
    results.labels = calloc(results.rows + 1, (1 + results.widths[1] + has_probabilities * classes) * sizeof(double));
    if (!results.labels)
        return complain("out of memory");
    results.columns[1] = results.labels + results.rows;
    results.columns[0] = has_probabilities ? results.columns[1] + results.rows * results.widths[1] : NULL;
    accgen_error *error = &console->error;
    bool ok =
        succeeded(console, accgen_predict(prediction->model, data, console->options, results.labels,
                                          results.widths[1] ? results.columns[1] : NULL, results.columns[0], error)) &&
        further_answers_find(console, data, results.labels, &prediction->further) &&
        write_printed(console, prediction->output, print_results, &results) &&
        succeeded(console, accgen_scores_add(prediction->scores, data, results.labels, error)) &&
        (!has_probabilities || succeeded(console, accgen_scores_add_probabilities(prediction->scores, prediction->model,
                                                                                  data, results.columns[0], error)));
    prediction->has_begun = true;
    further_answers_free(&prediction->further);
    free(results.labels);
    return ok;
}

static bool predict_all(Prediction *prediction) {
    Console *console = prediction->console;
    bool ok = true;
    for (bool more = true; ok && more;) {
        accgen_dataset *data = NULL;
        ok = data_read(&prediction->file, false, &data) && (!data || predict_piece(prediction, data));
        more = data != NULL;
        accgen_dataset_free(data);
    }
    accgen_table *scores;
    if (!ok || !succeeded(console, accgen_output_commit(prediction->output, &console->error)) ||
        !succeeded(console, accgen_scores_report(prediction->scores, &scores, &console->error)))
        return false;
    if (is_regression(accgen_model_type(prediction->model))) {
        log_errors(console, scores, "", " (regression)", prediction->file.sheet != NULL);
    } else if (summary_number(scores, "labelled") > 0) {
        console_log(console, "Accuracy = %g%% (%.0f/%.0f) (classification)", summary_number(scores, "accuracy"),
                    summary_number(scores, "right"), summary_number(scores, "labelled"));
        log_further_scores(console, scores, prediction->file.sheet != NULL);
    }
    accgen_table_free(scores);
    return true;
}

/* Its probabilities were not asked for, so leaving them out needs no word. */
static bool is_by_auto(Console *console, const accgen_model *model) {
    accgen_table *table = NULL;
    const char *method =
        accgen_explain(model, &table, &console->error) == ACCGEN_OK ? summary_text(table, "method") : NULL;
    bool is_auto = method && (strcmp(method, "auto") == 0 || strcmp(method, "carried") == 0);
    accgen_table_free(table);
    return is_auto;
}

static bool open_files(Prediction *prediction, const char *data_path, const char *model_path, const char *output_path) {
    Console *console = prediction->console;
    accgen_error *error = &console->error;
    console->result_on_stdout = is_standard_output(output_path);
    if (!spares_input(output_path, model_path) || !spares_inputs(console, output_path) ||
        !data_open_for(&prediction->file, console, data_path, model_path, &prediction->model))
        return false;
    bool has_probabilities = accgen_model_has_probabilities(prediction->model);
    if (!further_answers_open(console, prediction->model, &prediction->further))
        return false;
    if (prediction->probabilities && !has_probabilities && is_regression(accgen_model_type(prediction->model)) &&
        is_by_auto(console, prediction->model)) {
        console_log(console, "A regression has no probabilities. --confidence 0.9 gives each answer a range.");
        prediction->probabilities = 0;
    }
    if (prediction->probabilities && !has_probabilities) /* svm-predict's words, as it spells them */
        return complain("Model does not support probabiliy estimates: train %s with -b 1", model_path);
    if (prediction->has_threshold && !has_probabilities)
        return complain("--threshold needs probabilities: train %s with -b 1", model_path);
    if (has_probabilities && !prediction->probabilities && !prediction->has_threshold &&
        !is_by_auto(console, prediction->model))
        console_log(console, "Model supports probability estimates, but disabled in prediction.");
    if (prediction->probabilities && is_regression(accgen_model_type(prediction->model))) {
        log_noise(console, prediction->model, "");
        prediction->probabilities = 0;
    }
    return succeeded(console, accgen_output_open(output_path, &prediction->output, error));
}

static bool run(Console *console) {
    const char **files = console->files;
    Prediction prediction = {console, .has_threshold = flag_given(console, "--threshold"),
                             .decisions = flag_given(console, "--decision"),
                             .is_exact = accgen_is_table_of_terms(files[1])};
    bool ok = parse_whole("-b", flag_value(console, "-b"), 0, 1, &prediction.probabilities) &&
              open_files(&prediction, files[0], files[1], files[2] ? files[2] : "-") &&
              succeeded(console, accgen_scores_new(&prediction.scores, &console->error)) && predict_all(&prediction);
    accgen_output_free(prediction.output);
    data_close(&prediction.file);
    accgen_scores_free(prediction.scores);
    accgen_model_free(prediction.model);
    return ok;
}

static const FlagGroup GROUPS[] = {{"The output", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "DATA MODEL [OUTPUT]\n\nWrites a label for each row of DATA to OUTPUT, or to standard "
                            "output. For a\ntable it writes CSV.";
const Command PREDICT = {"predict", "label rows with a model", USAGE, GROUPS, 2, 3, run};
