/* Reads, predicts and writes a few megabytes at a time, so memory does not grow with the rows. */
#include "arguments.h"
#include "commands.h"

#include <stdlib.h>

enum { FLAG_DECISION = FLAG_OWN };

typedef struct {
    Console console;
    long probabilities;
    bool decisions;
    accgen_model *model;
    accgen_reader *reader;
    accgen_output *output;
    size_t rows, right;
} Prediction;

static void usage(void) {
    puts("Usage: accgen predict [options] DATA MODEL [OUTPUT]\n\n"
         "Writes a label for each row of DATA to OUTPUT, or to standard output.\n");
    print_flag("-b 0|1", "With 1, adds each class's probability, and takes the most probable class.");
    print_flag("--decision", "Adds the decision value of each pair of classes.");
    print_flag("-q", "Prints no accuracy.");
    print_option("--threads N", "threads");
}

static Arguments take_flag(void *command, int flag, const char *value) {
    Prediction *prediction = command;
    prediction->decisions |= flag == FLAG_DECISION;
    prediction->console.quiet |= flag == 'q';
    return good_if(flag != 'b' || parse_whole("-b", value, 0, 1, &prediction->probabilities));
}

/* A piece of the data's results: per row a label, and `widths` probabilities and decision values. */
typedef struct {
    size_t rows, widths[2];
    double *labels, *columns[2];
} Results;

static void print_results(const Prediction *prediction, const Results *results, FILE *text) {
    if (prediction->rows == 0 && prediction->probabilities) {
        fputs("labels", text);
        for (size_t c = 0; c < accgen_model_classes(prediction->model); c++)
            fprintf(text, " %ld", (long)accgen_model_label(prediction->model, c));
        fputc('\n', text);
    }
    for (size_t row = 0; row < results->rows; row++) {
        fprintf(text, "%ld", (long)results->labels[row]);
        for (size_t part = 0; part < 2; part++)
            for (size_t i = 0; i < results->widths[part]; i++)
                fprintf(text, part ? " %.17g" : " %g", results->columns[part][row * results->widths[part] + i]);
        fputc('\n', text);
    }
}

static bool write_results(Prediction *prediction, const Results *results) {
    Console *console = &prediction->console;
    char *bytes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&bytes, &size);
    if (!text)
        return complain("out of memory");
    print_results(prediction, results, text);
    bool whole = !ferror(text);
    bool ok = fclose(text) == 0 && whole && bytes
                  ? succeeded(console, accgen_output_write(prediction->output, bytes, size, &console->error))
                  : complain("out of memory");
    free(bytes);
    return ok;
}

static bool predict_piece(Prediction *prediction, const accgen_dataset *data) {
    Console *console = &prediction->console;
    size_t classes = accgen_model_classes(prediction->model);
    Results results = {.rows = accgen_dataset_rows(data)};
    results.widths[0] = prediction->probabilities ? classes : 0;
    results.widths[1] = prediction->decisions ? classes * (classes - 1) / 2 : 0;
    results.labels = calloc(results.rows, (1 + results.widths[0] + results.widths[1]) * sizeof(double));
    if (!results.labels)
        return complain("out of memory");
    results.columns[0] = results.labels + results.rows;
    results.columns[1] = results.columns[0] + results.rows * results.widths[0];
    bool ok = succeeded(console, accgen_predict(prediction->model, data, console->options, results.labels,
                                                results.widths[1] ? results.columns[1] : NULL,
                                                results.widths[0] ? results.columns[0] : NULL, &console->error)) &&
              write_results(prediction, &results);
    for (size_t row = 0; row < results.rows; row++)
        prediction->right += results.labels[row] == accgen_dataset_labels(data)[row];
    prediction->rows += results.rows;
    free(results.labels);
    return ok;
}

static bool predict_all(Prediction *prediction) {
    Console *console = &prediction->console;
    bool ok = true;
    for (bool more = true; ok && more;) {
        accgen_dataset *data = NULL;
        ok = succeeded(console, accgen_reader_next(prediction->reader, console->options, &data, &console->error)) &&
             (!data || predict_piece(prediction, data));
        more = data != NULL;
        accgen_dataset_free(data);
    }
    if (!ok || !succeeded(console, accgen_output_commit(prediction->output, &console->error)))
        return false;
    console_log(console, "Accuracy = %g%% (%zu/%zu) (classification)",
                (double)prediction->right / (double)prediction->rows * 100, prediction->right, prediction->rows);
    return true;
}

static bool run(Prediction *prediction, const char *data_path, const char *model_path, const char *output_path) {
    Console *console = &prediction->console;
    accgen_error *error = &console->error;
    console->result_on_stdout = is_standard_output(output_path);
    if (!spares_input(output_path, data_path) || !spares_input(output_path, model_path) ||
        !succeeded(console, accgen_reader_open(data_path, &prediction->reader, error)) ||
        !succeeded(console, accgen_model_load(model_path, console->options, &prediction->model, error)))
        return false;
    bool has_probabilities = accgen_model_has_probabilities(prediction->model);
    if (prediction->probabilities && !has_probabilities) /* svm-predict's words, as it spells them */
        return complain("Model does not support probabiliy estimates: train %s with -b 1", model_path);
    if (has_probabilities && !prediction->probabilities)
        console_log(console, "Model supports probability estimates, but disabled in prediction.");
    return succeeded(console, accgen_output_open(output_path, &prediction->output, error)) && predict_all(prediction);
}

int predict_command(int argc, char **argv) {
    static const struct option FLAGS[] = {{"decision", no_argument, NULL, FLAG_DECISION},
                                          {"threads", required_argument, NULL, FLAG_OPTION},
                                          {"help", no_argument, NULL, FLAG_HELP},
                                          {0}};
    Prediction prediction = {0};
    int code = 1;
    if (console_open(&prediction.console) &&
        arguments_read(&(Syntax){argc, argv, ":b:q", FLAGS, take_flag, 2, 3, usage}, &prediction.console, &prediction,
                       &code))
        code = !run(&prediction, argv[optind], argv[optind + 1], argv[optind + 2] ? argv[optind + 2] : "-");
    accgen_output_free(prediction.output);
    accgen_reader_free(prediction.reader);
    accgen_model_free(prediction.model);
    console_close(&prediction.console);
    return code;
}
