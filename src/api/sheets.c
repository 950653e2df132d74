/* The public calls that turn a table's cells into datasets. */
#include "api/options.h"
#include "published/terms.h"
#include "table/columns/columns.h"
#include "table/rows/convert.h"
#include "table/shape/arff.h"
#include "table/shape/frame.h"
#include "table/shape/other_lines.h"
#include "table/shape/shape.h"
#include "transfer/align.h"
#include "transfer/methods/registry.h"

accgen_status accgen_sheet_new(const char *file, char delimiter, accgen_sheet **out, accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, NULL, error) && call_has(&run, file, "file");
    TableParser *sheet = *out = ok ? run_new_object(&run, sizeof *sheet) : NULL;
    if (!sheet)
        return run_end(&run);
    sheet->delimiter = delimiter;
    sheet->first_index = 1;
    sheet->file = arena_text(&sheet->arena, file);
    sheet->checker = iconv_open("UTF-8", "UTF-8");
    sheet->has_checker = (intptr_t)sheet->checker != -1;
    sheet->layouts = arena_buffer(&sheet->arena, 1, sizeof(const Schema *));
    if (!sheet->has_checker || sheet->arena.failed) {
        accgen_sheet_free(sheet);
        *out = NULL;
        run_out_of_memory(&run);
    }
    return run_end(&run);
}

void accgen_sheet_free(accgen_sheet *sheet) {
    if (sheet && sheet->has_checker)
        iconv_close(sheet->checker);
    if (sheet)
        arena_free(&sheet->arena);
}

static void follow(TableParser *sheet, Purpose purpose, const Schema *layout) {
    sheet->purpose = purpose;
    sheet->layouts[0] = layout;
    sheet->n_layouts = layout != NULL;
}

void accgen_sheet_for_model(accgen_sheet *sheet, const accgen_model *model) {
    follow(sheet, FOR_PREDICTING, model->schema);
    sheet->needs_no_label = true;
    sheet->label_is_number = type_is_regression((int)model->type);
    sheet->is_one_class = model->type == SVM_ONE_CLASS;
    sheet->first_index = model->schema || !model_counts_from_zero(model);
    sheet->n_model_features = model_features(model) + 1 - (size_t)sheet->first_index;
}

void accgen_sheet_like_dataset(accgen_sheet *sheet, const accgen_dataset *data) {
    follow(sheet, FOR_TESTING, data->schema);
    sheet->keeps_cells = was_read_through_sources(data);
}

void accgen_sheet_without_label(accgen_sheet *sheet) {
    sheet->needs_no_label = true;
}

void accgen_sheet_with_sources(accgen_sheet *sheet, const accgen_sources *sources) {
    follow(sheet, FOR_TRAINING, NULL);
    sheet->sources = sources;
}

void accgen_sheet_for_comparing(accgen_sheet *sheet, const accgen_sources *sources) {
    accgen_sheet_with_sources(sheet, sources);
    sheet->is_for_comparing = true;
}

void accgen_sheet_for_unlabelled(accgen_sheet *sheet, const accgen_sources *sources) {
    if (sources)
        accgen_sheet_with_sources(sheet, sources);
    sheet->needs_no_label = sheet->awaits_labels = true;
    for (size_t s = 0; sources && s < sources->count; s++)
        sheet->n_model_features =
            larger_size(sheet->n_model_features, sources->list[s].n_features + sources->list[s].counts_from_zero);
}

const char *accgen_sheet_heading(const accgen_sheet *sheet, size_t column) {
    return column < sheet->schema.count ? sheet->schema.fields[column].name : NULL;
}

const char *accgen_sheet_cell(const accgen_sheet *sheet, size_t row, size_t column) {
    if (!sheet->awaits_labels || sheet->form == FORM_FRAME || sheet->n_rows > 0 || row >= sheet->n_taken ||
        column >= sheet->schema.count)
        return NULL;
    row += sheet->first_taken;
    const Field *field = &sheet->schema.fields[column];
    const char *text = parser_cell(sheet, row, sheet->columns[column].given.place);
    if (field->role >= ROLE_IGNORED)
        return text;
    if (field->role == ROLE_NUMBER || (field->role == ROLE_LABEL && sheet->label_is_number)) {
        NumberCell cell;
        parser_number(sheet, row, column, &cell);
        return cell.kind != CELL_GAP || (cell.code && field_gap(field, cell.code->text)) ? text : "";
    }
    const char *value = parser_value(sheet, row, column);
    return value ? value : "";
}

static bool is_usable(Run *run, const TableParser *sheet) {
    return call_has(run, sheet, "sheet") && run_granted(run, &sheet->arena) &&
           (!sheet->is_broken || RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "an earlier call on %s failed", sheet->file));
}

static bool may_take(Run *run, const TableParser *sheet, TableForm form) {
    bool is_taken_frame = form == FORM_FRAME && sheet->schema.count > 0;
    return (!is_taken_frame && (sheet->form == form || (sheet->form == FORM_CELLS && !sheet->rows))) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "a sheet takes either rows of cells, or ARFF, or one set of columns");
}

accgen_status accgen_sheet_add_arff(accgen_sheet *sheet, const char *lines, size_t size, accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && is_usable(&run, sheet) && call_has(&run, lines, "lines") &&
        may_take(&run, sheet, FORM_ARFF))
        sheet->is_broken = !arff_add_lines(&run, sheet, lines, size);
    return run_end(&run);
}

accgen_status accgen_sheet_add(accgen_sheet *sheet, const char *const *cells, size_t count, size_t line,
                               accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && is_usable(&run, sheet) && call_has(&run, (const void *)cells, "cells") &&
        may_take(&run, sheet, FORM_CELLS))
        sheet->is_broken = !parser_add(&run, sheet, cells, count, line);
    return run_end(&run);
}

accgen_status accgen_sheet_add_numbers(accgen_sheet *sheet, const char *name, const double *numbers, size_t rows,
                                       accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && is_usable(&run, sheet) && call_has(&run, name, "name") &&
        call_has(&run, numbers, "numbers") && may_take(&run, sheet, FORM_FRAME))
        sheet->is_broken = !frame_add_numbers(&run, sheet, name, numbers, rows);
    return run_end(&run);
}

accgen_status accgen_sheet_add_texts(accgen_sheet *sheet, const char *name, const char *const *texts, size_t count,
                                     const int32_t *codes, size_t rows, int is_categorical, accgen_error *error) {
    Run run;
    if (call_begin(&run, NULL, error) && is_usable(&run, sheet) && call_has(&run, name, "name") &&
        (count == 0 || call_has(&run, (const void *)texts, "texts")) && call_has(&run, codes, "codes") &&
        may_take(&run, sheet, FORM_FRAME))
        sheet->is_broken =
            !frame_add_texts(&run, sheet, name, &(TextColumn){texts, count, codes, is_categorical}, rows);
    return run_end(&run);
}

size_t accgen_sheet_rows(const accgen_sheet *sheet) {
    return sheet->n_rows;
}

static bool settle_columns(Run *run, TableParser *sheet, const Settings *settings, bool is_last) {
    const Sources *sources = sheet->purpose == FOR_TRAINING ? sheet->sources : NULL;
    int type =
        sources && sheet->awaits_labels ? type_of_unlabelled(settings, sources->list, sources->count) : settings->type;
    if (sheet->purpose != FOR_PREDICTING)
        sheet->label_is_number = type_is_regression(type);
    if (settings->type == SVM_ONE_CLASS && sheet->purpose == FOR_TRAINING)
        sheet->needs_no_label = sheet->awaits_labels = sheet->is_one_class = true;
    /* Beside other methods, one that ignores the sources' columns must read the same table as they do. */
    bool ignores_layouts = sheet->purpose == FOR_TRAINING && method_at((size_t)settings->method)->ignores_columns;
    if (sources && (!ignores_layouts || sheet->is_for_comparing)) {
        sheet->layouts = layouts_of_sources(&sheet->arena, sources->list, sources->count, type, &sheet->n_layouts);
    }
    sheet->keeps_cells |= sheet->purpose == FOR_TRAINING;
    sheet->layouts_may_differ = ignores_layouts;
    return run_granted(run, &sheet->arena) &&
           (sheet->form == FORM_ARFF ? arff_settle_shape(run, sheet)
            : sheet->form == FORM_FRAME
                ? frame_settle_shape(run, sheet, settings)
                : settle_shape(run, sheet, settings) && drop_other_lines(run, sheet, is_last)) &&
           settle_roles(run, sheet, settings) && settle_features(run, sheet) && check_published_categories(run, sheet);
}

static Dataset *take_rows(Run *run, TableParser *sheet, const Settings *settings, bool is_last) {
    bool ready = sheet->schema.count == 0 ? settle_columns(run, sheet, settings, is_last)
                                          : sheet->form != FORM_CELLS || drop_other_lines(run, sheet, is_last);
    sheet->keeps_cells &= is_last; /* only a whole table can be read again */
    Dataset *data = ready ? convert_rows(run, sheet) : NULL;
    if (data && is_last) {
        say_other_lines(run, sheet);
        parser_warn(run, sheet);
    }
    if ((sheet->is_broken = !run_ok(run)))
        dataset_free(data);
    return sheet->is_broken ? NULL : data;
}

accgen_status accgen_sheet_take(accgen_sheet *sheet, int is_last, const accgen_options *options, accgen_dataset **out,
                                accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    bool ok = call_begin(&run, options, error) && is_usable(&run, sheet);
    *out = ok ? take_rows(&run, sheet, &settings, is_last != 0) : NULL;
    return run_end(&run);
}

accgen_status accgen_sheet_take_labelled(accgen_sheet *sheet, const char *name, const double *labels, size_t rows,
                                         const char *const *names, size_t count, const accgen_options *options,
                                         accgen_dataset **out, accgen_error *error) {
    Run run;
    Settings settings = settings_of(options);
    bool ok = call_begin(&run, options, error) && is_usable(&run, sheet) && call_has(&run, name, "name") &&
              call_has(&run, labels, "labels") && may_take(&run, sheet, FORM_FRAME) &&
              (settings.label = frame_add_label(&run, sheet, name, names ? NULL : labels, rows));
    *out = ok ? take_rows(&run, sheet, &settings, true) : NULL;
    if (*out && (*out)->count < rows)
        run_record(&run, ACCGEN_ERR_ARGUMENT,
                   "y has a value that is missing, or that a source takes for a missing one");
    accgen_status status = run_end(&run);
    if (status == ACCGEN_OK && names && (status = accgen_dataset_set_labels(*out, labels, error)) == ACCGEN_OK)
        status = accgen_dataset_name_labels(*out, names, count, error);
    if (status != ACCGEN_OK) {
        dataset_free(*out);
        *out = NULL;
    }
    return status;
}

accgen_status accgen_sheet_take_model(accgen_sheet *sheet, const accgen_options *options, accgen_model **out,
                                      accgen_error *error) {
    Run run;
    bool ok = call_begin(&run, options, error) && is_usable(&run, sheet) && may_take(&run, sheet, FORM_CELLS);
    *out = ok ? model_of_terms(&run, sheet, settings_of(options).type) : NULL;
    return run_end(&run);
}
