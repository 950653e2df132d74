#include "commands/unlabelled.h"

#include "input/scores.h"

const Flag UNLABELLED_FLAGS[] = {
    FROM_FLAG,
    SCORES_FLAG,
    SCORES_FILE_FLAG,
    {"--labelled", "FILE", .help = "Rows that have labels already. In a table, DATA's filled rows count too."},
    {"--map", "SOURCE=TARGET", "map"},
    {"--scale", "KIND", "scale"},
    {0}};

const Flag UNLABELLED_RUN_FLAGS[] = {{"-q", .help = "Prints no log and no progress.", take_quiet},
                                     {"--threads", "N", "threads"},
                                     {"--seed", "N", "seed"},
                                     {0}};

bool unlabelled_inputs_load(Console *console, UnlabelledInputs *inputs) {
    const char *labelled = flag_value(console, "--labelled");
    if (flag_given(console, "--labels") && !labelled)
        return complain("--labels gives the labels of --labelled here, as DATA has none");
    bool ok = data_open(&inputs->file, console, console->files[0]) && load_sources(&inputs->file, &inputs->sources);
    if (ok && inputs->file.sheet)
        accgen_sheet_for_unlabelled(inputs->file.sheet, inputs->sources.all);
    ok = ok && data_read(&inputs->file, true, &inputs->data) &&
         (!labelled || data_read_like(console, "--labelled", "--labels", inputs->data, inputs->file.sheet != NULL,
                                      &inputs->labelled));
    console->shows_bar = true;
    return ok;
}

void unlabelled_inputs_free(UnlabelledInputs *inputs) {
    data_close(&inputs->file);
    accgen_dataset_free(inputs->labelled);
    accgen_dataset_free(inputs->data);
    loaded_sources_free(&inputs->sources);
}
