#include "commands/commands.h"
#include "commands/train_flags.h"
#include "commands/unlabelled.h"

#include "base/cells.h"
#include "base/outputs.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    const DataFile *file;
    size_t count, *rows;
} Suggestion;

static void print_numbers(const void *context, FILE *out) {
    const Suggestion *suggestion = context;
    for (size_t i = 0; i < suggestion->count; i++)
        fprintf(out, "%zu\n", suggestion->rows[i] + 1);
}

/* A row's cells, or for NULL the headings. The file's own delimiter suits its decimal mark. */
static void print_line(const DataFile *file, const size_t *row, FILE *out) {
    char delimiter = (char)(file->table.delimiter && file->table.delimiter != ' ' ? file->table.delimiter : ',');
    for (size_t c = 0; accgen_sheet_heading(file->sheet, c); c++) {
        if (c > 0)
            fputc(delimiter, out);
        print_cell(out, row ? accgen_sheet_cell(file->sheet, *row, c) : accgen_sheet_heading(file->sheet, c),
                   delimiter);
    }
    fputc('\n', out);
}

static void print_rows(const void *context, FILE *out) {
    const Suggestion *suggestion = context;
    const accgen_sheet *sheet = suggestion->file->sheet;
    bool has_names = false;
    for (size_t c = 0; accgen_sheet_heading(sheet, c); c++)
        has_names |= *accgen_sheet_heading(sheet, c) != '\0';
    if (has_names)
        print_line(suggestion->file, NULL, out);
    for (size_t i = 0; i < suggestion->count; i++)
        print_line(suggestion->file, &suggestion->rows[i], out);
}

static bool suggest(Console *console, const UnlabelledInputs *inputs, size_t count, accgen_output *output) {
    size_t most = accgen_dataset_rows(inputs->data); /* the library refuses more */
    Suggestion suggestion = {&inputs->file, count, calloc((count < most ? count : most) + 1, sizeof(size_t))};
    bool writes_rows = inputs->file.sheet && console->files[1];
    bool ok = (suggestion.rows || complain("out of memory")) &&
              succeeded(console, accgen_suggest(inputs->data, inputs->sources.all, inputs->labelled, count,
                                                console->options, suggestion.rows, &console->error)) &&
              write_printed(console, output, writes_rows ? print_rows : print_numbers, &suggestion) &&
              succeeded(console, accgen_output_commit(output, &console->error));
    if (ok && writes_rows && !is_standard_output(console->files[1]))
        print_numbers(&suggestion, stdout);
    free(suggestion.rows);
    return ok;
}

static bool run(Console *console) {
    const char *path = console->files[1] ? console->files[1] : "-";
    long count = 0;
    if (!flag_given(console, "--count"))
        return complain("say how many rows you can label, as in --count 20");
    console->result_on_stdout = console->hides_pairs = true;
    UnlabelledInputs inputs = {0};
    accgen_output *output = NULL;
    bool ok = parse_whole("--count", flag_value(console, "--count"), 1, INT_MAX, &count) &&
              spares_inputs(console, path) && succeeded(console, accgen_output_open(path, &output, &console->error)) &&
              unlabelled_inputs_load(console, &inputs) && suggest(console, &inputs, (size_t)count, output);
    accgen_output_free(output);
    unlabelled_inputs_free(&inputs);
    return ok;
}

static const Flag FLAGS[] = {
    {"--count", "N", .help = "How many rows to pick."},
    {"-s", "TYPE", .help = "As in train: 3 if the labels are values. Default: as the first source.", take_type},
    {0}};

static const FlagGroup GROUPS[] = {{"The choice", FLAGS},
                                   {"What is known", UNLABELLED_FLAGS},
                                   {DATA_HEADING, DATA_FLAGS},
                                   {"The run", UNLABELLED_RUN_FLAGS},
                                   {0}};

static const char USAGE[] =
    "--count N DATA [OUTPUT]\n\nPrints the numbers of the rows of DATA that are most worth labelling, counted\nfrom 1. "
    "For a table, OUTPUT gets those rows with an empty label to fill in;\nfor other data it gets the numbers.";

const Command SUGGEST = {"suggest", "pick the rows that are most worth labelling", USAGE, GROUPS, 1, 2, run};
