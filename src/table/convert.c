/* From cells to rows and labels, with a count of what was missing or odd. */

#include "table/cells.h"
#include "table/table_parser.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A value is far outside a range if it is beyond it by this part of its length. */
static const double FAR = 0.25;

/* Boyer and Moore's vote finds a value that most outliers share. */
static void note_outlier(SheetColumn *column, double value) {
    const Field *guide = column->guide;
    double slack = guide ? FAR * (guide->greatest - guide->least) : 0;
    if (!guide || (value >= guide->least - slack && value <= guide->greatest + slack))
        return;
    if (column->outlier_lead == 0)
        column->outlier = value;
    column->outlier_lead += column->outlier == value ? 1 : SIZE_MAX;
}

static bool put_number(Run *run, const Sheet *sheet, size_t row, size_t c, RowWriter *writer) {
    const Field *field = &sheet->schema.fields[c];
    const char *text = sheet_value(sheet, row, c);
    double value = field->mean;
    if (text && !cell_number(text, sheet->mark, &value))
        return sheet_reject(run, sheet, row, "column %s: '%.40s' %s", column_title(sheet, c).text, text,
                            cell_is_any_number(text)
                                ? "has another decimal mark than the rest of the file"
                                : "is not a finite number; if it marks a missing value, give --missing, and if the "
                                  "column holds categories, train with --categorical");
    if (isnan(value))
        return sheet_reject(run, sheet, row, "column %s is missing, and the model stores no mean for it",
                            column_title(sheet, c).text);
    if (text)
        note_outlier(&sheet->columns[c], value);
    sheet->columns[c].n_missing += !text;
    row_put(writer, (int32_t)field->first + sheet->first_index, value);
    return true;
}

/* A program that has read a table may write 1 back as 1.0, and TRUE as True. */
static const Category *find_category(const Field *field, const char *text) {
    const Category *category = field_category(field, text);
    double value, other;
    bool is_whole = !category && text_is_number(text, &value) && value == floor(value);
    bool is_truth = !category && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0);
    for (size_t i = 0; !category && (is_whole || is_truth) && i < field->n_categories; i++) {
        const char *known = field->categories[i].text;
        if (is_truth ? strcasecmp(text, known) == 0
                     : !strchr(text, '.') != !strchr(known, '.') && text_is_number(known, &other) && other == value &&
                           !long_numbers_differ(text, known))
            category = &field->categories[i];
    }
    return category;
}

static void put_category(const Sheet *sheet, size_t row, size_t c, RowWriter *writer) {
    const Field *field = &sheet->schema.fields[c];
    const char *text = sheet_value(sheet, row, c);
    const Category *category = text ? find_category(field, text) : NULL;
    if (category)
        row_put(writer, (int32_t)(field->first + (size_t)(category - field->categories)) + 1, 1);
    for (size_t i = 0; !text && i < field->n_categories; i++)
        row_put(writer, (int32_t)(field->first + i) + 1, field->categories[i].share);
    sheet->columns[c].n_missing += !text;
    sheet->columns[c].n_unseen += text && !category;
}

static size_t count_entries(const Sheet *sheet) {
    size_t entries = 0;
    for (size_t row = sheet->first_row; row < sheet->n_rows; row++) {
        for (size_t c = 0; c < sheet->schema.count; c++) {
            const Field *field = &sheet->schema.fields[c];
            const char *text = sheet_value(sheet, row, c);
            if (field_width(field) > 0)
                entries += !text ? field_width(field) : field->role == ROLE_CATEGORY || strcmp(text, "0") != 0;
        }
    }
    return entries;
}

static bool has_weights(const Sheet *sheet) {
    for (size_t row = sheet->first_row; row < sheet->n_rows; row++)
        if (sheet->rows[row].weight != 1)
            return true;
    return false;
}

static bool convert_row(Run *run, Sheet *sheet, size_t row, RowWriter *writer, Dataset *data) {
    if (!read_label(run, sheet, row, &data->labels[data->count]))
        return false;
    if (isnan(data->labels[data->count]) && !sheet->needs_no_label) {
        if (sheet->n_unlabelled++ == 0)
            sheet->first_unlabelled = sheet->rows[row].line;
        return true;
    }
    for (size_t c = 0; c < sheet->schema.count; c++) {
        if (sheet->schema.fields[c].role == ROLE_CATEGORY)
            put_category(sheet, row, c, writer);
        else if (sheet->schema.fields[c].role == ROLE_NUMBER && !put_number(run, sheet, row, c, writer))
            return false;
    }
    if (data->weights)
        data->weights[data->count] = sheet->rows[row].weight;
    if (data->ids)
        data->ids[data->count] =
            arena_text(&data->arena, sheet_cell(sheet, row, sheet->columns[sheet->id_column].place));
    data->places[data->count] = sheet->rows[row].line;
    data->rows[data->count++] = row_finish(writer);
    return true;
}

/* Such as "name,2019,2020", which its numbers pass off as data. */
static void check_first_label(Run *run, const Sheet *sheet, const Dataset *data) {
    size_t alike = 0;
    for (size_t row = 0; row < data->count; row++)
        alike += data->labels[row] == data->labels[0];
    if (alike == 1 && data->count >= 3 * sheet->names.count && !sheet->has_header &&
        names_have_text(&(Names){sheet->names.items, 1, 1}))
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: line %zu has the only label '%.60s'; if it is the header, give --header", sheet->file,
                data->places[0], sheet->names.items[0].text);
}

Dataset *convert_rows(Run *run, Sheet *sheet) {
    Dataset *data = dataset_new(run);
    if (!data)
        return NULL;
    Arena *arena = &data->arena;
    data->rows = arena_buffer(arena, sheet->n_rows, sizeof *data->rows);
    data->labels = arena_buffer(arena, sheet->n_rows, sizeof *data->labels);
    data->places = arena_buffer(arena, sheet->n_rows, sizeof *data->places);
    data->weights = has_weights(sheet) ? arena_buffer(arena, sheet->n_rows, sizeof *data->weights) : NULL;
    data->file = arena_text(arena, sheet->file);
    data->schema = schema_copy(arena, &sheet->schema);
    data->largest_index = (int32_t)sheet->schema.n_features + sheet->first_index - 1;
    if (sheet->id_column != NO_COLUMN) {
        data->ids = arena_buffer(arena, sheet->n_rows, sizeof *data->ids);
        data->id_heading = arena_text(arena, sheet->schema.fields[sheet->id_column].name);
    }
    RowWriter writer = row_writer(arena, count_entries(sheet));
    for (size_t row = sheet->first_row; row < sheet->n_rows && run_granted(run, arena) && run_continues(run); row++)
        convert_row(run, sheet, row, &writer, data);
    sheet->n_bytes = sheet->n_cells = sheet->n_rows = sheet->first_row = 0;
    if (sheet->label_column == NO_COLUMN || sheet->columns[sheet->label_column].place == NO_COLUMN)
        data->labels = NULL;
    names_copy(arena, &sheet->names, &data->names);
    if (run_granted(run, arena) && run_ok(run) && sheet->purpose == FOR_TRAINING && data->labels)
        check_first_label(run, sheet, data);
    if (run_ok(run))
        return data;
    dataset_free(data);
    return NULL;
}

void report_sheet(Run *run, const Sheet *sheet) {
    size_t missing = 0, gappy = 0, worst = 0;
    for (size_t c = 0; c < sheet->schema.count; c++) {
        const SheetColumn *column = &sheet->columns[c];
        missing += column->n_missing;
        gappy += column->n_missing > 0;
        worst = column->n_missing > sheet->columns[worst].n_missing ? c : worst;
        if (column->n_unseen)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: column %s has %zu cells of categories that the model has not seen; they count as none",
                    sheet->file, column_title(sheet, c).text, column->n_unseen);
        if (column->outlier_lead > 1)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: column %s repeats %g, far outside the model's %g to %g; if that marks a missing value, give "
                    "--missing %zu=%g",
                    sheet->file, column_title(sheet, c).text, column->outlier, column->guide->least,
                    column->guide->greatest, column->place + 1, column->outlier);
    }
    if (missing)
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: %zu missing values in %zu columns get their column's mean; column %s has %zu", sheet->file,
                missing, gappy, column_title(sheet, worst).text, sheet->columns[worst].n_missing);
    if (sheet->n_unlabelled)
        run_say(run, ACCGEN_EVENT_WARNING, "%s: %zu rows have no label and are skipped, the first on line %zu",
                sheet->file, sheet->n_unlabelled, sheet->first_unlabelled);
}
