#include "input/models.h"

#include "input/scores.h"

/* The flags on DATA's form do not hold for this file. */
bool model_open(Console *console, const char *path, accgen_model **model) {
    if (!accgen_is_table_of_terms(path))
        return succeeded(console, accgen_model_load(path, console->options, model, &console->error));
    DataForm form = console->form;
    DataFile file;
    console->form = (DataForm){FORMAT_TABLE};
    bool ok = data_open(&file, console, path) && data_feed(&file, true) &&
              succeeded(console, accgen_sheet_take_model(file.sheet, console->options, model, &console->error));
    data_close(&file);
    console->form = form;
    return ok;
}

bool data_open_for(DataFile *file, Console *console, const char *path, const char *model_path, accgen_model **model) {
    bool ok = data_open(file, console, path) && data_take_labels(file, "--labels", false) &&
              model_open(console, model_path, model) && scores_file_join(file, *model);
    if (ok && file->sheet)
        accgen_sheet_for_model(file->sheet, *model);
    return ok && set_option(console, "type", accgen_model_type(*model));
}

static bool read_without_model(DataFile *file, Console *console, const char *path, const char *scores,
                               ModelRows *rows) {
    accgen_sources *sources = NULL;
    bool has_scores = scores || flag_given(console, "--scores-file");
    bool ok = data_open(file, console, path) && data_take_labels(file, "--labels", false) &&
              scores_file_join(file, NULL) && succeeded(console, accgen_sources_new(&sources, &console->error)) &&
              (!has_scores || add_scores(file, scores, sources));
    if (ok && file->sheet)
        accgen_sheet_for_unlabelled(file->sheet, sources);
    ok = ok && data_read(file, true, &rows->data) &&
         (!has_scores || succeeded(console, accgen_model_of_scores(sources, 0, rows->data, console->options,
                                                                   &rows->model, &console->error)));
    accgen_sources_free(sources);
    return ok;
}

bool model_rows_read(Console *console, const char *path, const char *model_path, const char *scores, ModelRows *rows) {
    DataFile file = {0};
    bool ok = model_path
                  ? data_open_for(&file, console, path, model_path, &rows->model) && data_read(&file, true, &rows->data)
                  : read_without_model(&file, console, path, scores, rows);
    data_close(&file);
    return ok;
}

void model_rows_free(ModelRows *rows) {
    accgen_dataset_free(rows->data);
    accgen_model_free(rows->model);
}
