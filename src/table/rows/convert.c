/* From cells to rows and labels, with a count of what was missing or odd. */

#include "table/rows/convert.h"
#include "table/columns/categories.h"
#include "table/columns/columns.h"
#include "table/rows/keys.h"

#include <math.h>
#include <string.h>

/* A value is far outside a range if it is beyond it by this part of its length, by half of the nearer end, and by more
 * than a few counts. */
static const double FAR = 0.25, FEW_COUNTS = 3;

/* Rows are converted in blocks, side by side. */
enum { LEAST_BLOCK_CELLS = 20000, MOST_BLOCKS = 16 };

/* Of one column in one block. */
typedef struct {
    size_t n_missing, n_missing_weighed, n_unseen; /* the second is in the rows of positive weight */
    double outlier;
    size_t outlier_lead;
} Tally;

/* Boyer and Moore's vote finds a value that most outliers share. */
static void vote(double value, size_t votes, double *leader, size_t *lead) {
    if (*leader == value) {
        *lead += votes;
    } else if (votes > *lead) {
        *leader = value;
        *lead = votes - *lead;
    } else {
        *lead -= votes;
    }
}

static void note_outlier(const Field *earlier, double value, Tally *tally) {
    if (!earlier || (value >= earlier->least && value <= earlier->greatest))
        return;
    double end = value < earlier->least ? earlier->least : earlier->greatest;
    /* Few rows seldom show a column's greatest values, and a code that is so near them is made of nines. */
    double far = value > end && fmod(value, 100) != 99 ? 1 : FAR;
    if (fabs(value - end) <= fmax(far * (earlier->greatest - earlier->least), fmax(fabs(end) / 2, FEW_COUNTS)))
        return;
    vote(value, 1, &tally->outlier, &tally->outlier_lead);
}

/* Writes one block's rows. The gaps' features come after all the values. */
typedef struct {
    Arena arena, scratch; /* the first has the rows */
    RowWriter writer;
    int32_t *gaps; /* the indices of those that are 1 in the row that is being written */
    size_t n_gaps;
    Tally *tallies; /* per column */
    accgen_status status;
    accgen_error error;
} Converter;

static void note_gap(const TableParser *parser, size_t row, size_t c, const GapCode *code, Converter *converter) {
    const Field *field = &parser->schema.fields[c];
    const Category *own = code ? field_gap(field, code->text) : NULL;
    converter->tallies[c].n_missing++;
    converter->tallies[c].n_missing_weighed += parser->rows[row].weight > 0;
    if (field->n_gaps > 0)
        converter->gaps[converter->n_gaps++] = (int32_t)field->first_gap + 1;
    if (own)
        converter->gaps[converter->n_gaps++] = (int32_t)(field->first_gap + (size_t)(own - field->gaps)) + 1;
}

static bool reject_word(Run *run, const TableParser *parser, size_t row, size_t c) {
    const char *text = parser_cell(parser, row, parser->columns[c].given.place);
    return parser_reject(run, parser, row, "column %s: '%.40s' %s", column_title(parser, c).text, text,
                         cell_is_any_number(text)
                             ? "has another decimal mark than the rest of the file"
                             : "is not a finite number; if it marks a missing value, give --missing, and if the "
                               "column holds categories, train with --categorical");
}

static bool reject_gap(Run *run, const TableParser *parser, size_t row, size_t c) {
    return parser_reject(run, parser, row, "column %s is missing, and the model stores no mean for it",
                         column_title(parser, c).text);
}

static bool put_number(Run *run, const TableParser *parser, size_t row, size_t c, Converter *converter) {
    const Field *field = &parser->schema.fields[c];
    NumberCell cell;
    parser_number(parser, row, c, &cell);
    double value = field->mean;
    if (cell.kind == CELL_WORD || (cell.amount.may_be_code && !field->affix && !parser->columns[c].given.is_numeric))
        return reject_word(run, parser, row, c);
    if (cell.kind == CELL_AMOUNT && !parser_in_unit(run, parser, row, c, &cell, &value))
        return false;
    if (field->score != SCORE_NONE && cell.kind == CELL_GAP)
        return parser_reject(run, parser, row, "column %s is missing, and every row needs the earlier model's score",
                             column_title(parser, c).text);
    if (field->score == SCORE_PROBABILITY && !(value >= 0 && value <= 1))
        return parser_reject(run, parser, row, "column %s is %g, and a probability must be from 0 to 1",
                             column_title(parser, c).text, value);
    if (isnan(value))
        return reject_gap(run, parser, row, c);
    if (cell.kind == CELL_GAP)
        note_gap(parser, row, c, cell.code, converter);
    else if (field->score == SCORE_NONE)
        note_outlier(parser->columns[c].earlier, value, &converter->tallies[c]);
    row_put(&converter->writer, (int32_t)field->first + parser->first_index, value);
    return true;
}

/* A published model lists no baseline, so there any other category is that. */
static bool put_category(Run *run, const TableParser *parser, size_t row, size_t c, Converter *converter) {
    const Field *field = &parser->schema.fields[c];
    const char *text = parser_value(parser, row, c);
    const Category *category = text ? find_category(field, text) : NULL;
    if (!text && isnan(field->mean))
        return reject_gap(run, parser, row, c);
    if (category)
        row_put(&converter->writer, (int32_t)(field->first + (size_t)(category - field->categories)) + 1, 1);
    for (size_t i = 0; !text && i < field->n_categories; i++)
        row_put(&converter->writer, (int32_t)(field->first + i) + 1, field->categories[i].share);
    if (!text)
        note_gap(parser, row, c, NULL, converter);
    converter->tallies[c].n_unseen += text && !category && !isnan(field->mean);
    return true;
}

/* At most. A sparse table's zeros take no room. */
static size_t count_entries(const TableParser *parser, const size_t *rows, size_t n_rows, size_t c) {
    const Field *field = &parser->schema.fields[c];
    size_t n_fills = field->n_gaps, entries = 0;
    if (field->role == ROLE_NUMBER &&
        (parser->form != FORM_ARFF || field->n_gaps + parser->columns[c].n_codes > 0 || parser->columns[c].is_withheld))
        return n_rows * (1 + smaller_size(2, field->n_gaps));
    for (size_t i = 0; i < field->n_categories; i++)
        n_fills += field->categories[i].share != 0;
    for (size_t r = 0; field_width(field) > 0 && r < n_rows; r++) {
        const char *text = parser_value(parser, rows[r], c);
        entries += field->role == ROLE_NUMBER ? !text || strcmp(text, "0") != 0 : text ? 1 : n_fills;
    }
    return entries;
}

static bool has_weights(const TableParser *parser) {
    for (size_t row = parser->first_row; row < parser->n_rows; row++)
        if (parser->rows[row].weight != 1)
            return true;
    return false;
}

/* All but its features. */
static bool take_row(Run *run, TableParser *parser, size_t row, Dataset *data) {
    if (!read_label(run, parser, row, &data->labels[data->count]))
        return false;
    if (isnan(data->labels[data->count]) && !parser->needs_no_label) {
        if (parser->n_unlabelled++ == 0)
            parser->first_unlabelled = parser->rows[row].line;
        return true;
    }
    if (data->weights)
        data->weights[data->count] = parser->rows[row].weight;
    if (data->ids)
        data->ids[data->count] =
            arena_text(&data->arena, parser_cell(parser, row, parser->columns[parser->id_column].given.place));
    data->places[data->count++] = parser->rows[row].line;
    return true;
}

static Row convert_row(Run *run, const TableParser *parser, size_t row, Converter *converter) {
    for (size_t c = 0; c < parser->schema.count; c++) {
        if (parser->schema.fields[c].role == ROLE_CATEGORY)
            put_category(run, parser, row, c, converter);
        else if (parser->schema.fields[c].role == ROLE_NUMBER && !put_number(run, parser, row, c, converter))
            return (Row){0};
    }
    for (size_t i = 0; i < converter->n_gaps; i++)
        row_put(&converter->writer, converter->gaps[i], 1);
    converter->n_gaps = 0;
    return row_finish(&converter->writer);
}

typedef struct {
    Run *run;
    const TableParser *parser;
    const size_t *taken; /* per row of the data: the parser's */
    const Dataset *data;
    size_t n_blocks;
    Converter converters[MOST_BLOCKS];
} Conversion;

/* It keeps its failure to itself, so that the earliest can be told. */
static void convert_block(void *context, size_t block) {
    Conversion *work = context;
    Converter *converter = &work->converters[block];
    Run own = {.error = &converter->error};
    size_t first = block * work->data->count / work->n_blocks, end = (block + 1) * work->data->count / work->n_blocks;
    size_t entries = 0, n_columns = work->parser->schema.count;
    for (size_t c = 0; c < n_columns; c++)
        entries += count_entries(work->parser, work->taken + first, end - first, c);
    converter->writer = row_writer(&converter->arena, entries);
    converter->gaps = arena_buffer(&converter->scratch, 2 * n_columns, sizeof(int32_t));
    converter->tallies = arena_array(&converter->scratch, n_columns, sizeof(Tally));
    bool ok = run_granted(&own, &converter->arena) && run_granted(&own, &converter->scratch);
    for (size_t r = first; ok && r < end && run_ok(&own) && run_continues(work->run); r++)
        work->data->rows[r] = convert_row(&own, work->parser, work->taken[r], converter);
    converter->status = (accgen_status)atomic_load(&own.status);
}

/* `n_missing` is per column, in the rows of positive weight. */
static void gather_block(Run *run, TableParser *parser, Converter *converter, double *n_missing, Dataset *data) {
    if (converter->status != ACCGEN_OK)
        run_record(run, converter->status, "%s", converter->error.message);
    for (size_t c = 0; converter->tallies && c < parser->schema.count; c++) {
        const Tally *tally = &converter->tallies[c];
        TableColumn *column = &parser->columns[c];
        column->n_missing += tally->n_missing;
        column->n_unseen += tally->n_unseen;
        n_missing[c] += (double)tally->n_missing_weighed;
        vote(tally->outlier, tally->outlier_lead, &column->outlier, &column->outlier_lead);
    }
    arena_adopt(&data->arena, &converter->arena);
    arena_free(&converter->scratch);
}

/* Such as "name,2019,2020", which its numbers pass off as data. */
static void check_first_label(Run *run, const TableParser *parser, const Dataset *data) {
    size_t alike = 0;
    for (size_t row = 0; row < data->count; row++)
        alike += data->labels[row] == data->labels[0];
    if (alike == 1 && data->count >= 3 * parser->names.count && !parser->has_header &&
        names_have_text(&(Names){parser->names.items, 1, 1}))
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: line %zu has the only label '%.60s'; if it is the header, give --header", parser->file,
                data->places[0], parser->names.items[0].text);
}

static void read_keys(Run *run, const TableParser *parser, const size_t *taken, Dataset *data) {
    for (size_t kind = 0; kind < N_KEYS && run_ok(run); kind++) {
        if (parser->key_columns[kind] == NO_COLUMN)
            continue;
        Arena arena = {0};
        const char **texts = arena_buffer(&arena, data->count, sizeof(const char *));
        for (size_t r = 0; texts && r < data->count; r++)
            texts[r] = parser_cell(parser, taken[r], parser->columns[parser->key_columns[kind]].given.place);
        if (run_granted(run, &arena))
            key_of_texts(run, &data->arena, (KeyKind)kind, texts, &(KeyRules){parser->date_order, parser->letter_case},
                         data);
        arena_free(&arena);
    }
}

/* Over the rows of positive weight. */
static void measure_gaps(const double *n_missing, const Dataset *data) {
    Schema *schema = (Schema *)data->schema;
    double n_rows = 0;
    for (size_t r = 0; r < data->count; r++)
        n_rows += dataset_weight(data, r) > 0;
    schema->knows_gaps = true;
    for (size_t c = 0; c < schema->count; c++)
        schema->fields[c].gap_share = n_missing[c] > 0 ? n_missing[c] / n_rows : 0;
}

static void convert_all(Run *run, TableParser *parser, Dataset *data) {
    Arena arena = {0};
    size_t *taken = arena_buffer(&arena, parser->n_rows, sizeof *taken);
    double *n_missing = arena_array(&arena, parser->schema.count, sizeof *n_missing);
    for (size_t row = parser->first_row;
         row < parser->n_rows && run_granted(run, &data->arena) && run_granted(run, &arena) && run_continues(run);
         row++) {
        taken[data->count] = row;
        take_row(run, parser, row, data);
    }
    size_t n_blocks = 1 + data->count * parser->schema.count / LEAST_BLOCK_CELLS;
    Conversion work = {run, parser, taken, data, smaller_size(smaller_size(n_blocks, MOST_BLOCKS), data->count)};
    if (run_granted(run, &data->arena) && run_granted(run, &arena) && run_ok(run))
        run_tasks(run, work.n_blocks, convert_block, &work);
    for (size_t block = 0; block < work.n_blocks; block++)
        gather_block(run, parser, &work.converters[block], n_missing, data);
    if (run_ok(run)) {
        measure_gaps(n_missing, data);
        read_keys(run, parser, taken, data);
    }
    arena_free(&arena);
}

Dataset *convert_rows(Run *run, TableParser *parser) {
    Dataset *data = run_new_object(run, sizeof(Dataset));
    if (!data)
        return NULL;
    Arena *arena = &data->arena;
    data->rows = arena_buffer(arena, parser->n_rows, sizeof *data->rows);
    data->labels = arena_buffer(arena, parser->n_rows, sizeof *data->labels);
    data->places = arena_buffer(arena, parser->n_rows, sizeof *data->places);
    data->weights = has_weights(parser) ? arena_buffer(arena, parser->n_rows, sizeof *data->weights) : NULL;
    data->file = arena_text(arena, parser->file);
    data->schema = schema_copy(arena, &parser->schema);
    data->largest_index = (int32_t)parser->schema.n_features + parser->first_index - 1;
    if (parser->id_column != NO_COLUMN) {
        data->ids = arena_buffer(arena, parser->n_rows, sizeof *data->ids);
        data->id_heading = arena_text(arena, parser->schema.fields[parser->id_column].name);
    }
    data->cells = parser->keeps_cells ? parser_keep(arena, parser) : NULL;
    convert_all(run, parser, data);
    parser->first_taken = parser->first_row;
    parser->n_taken = data->count;
    parser->n_bytes = parser->n_cells = parser->n_rows = parser->first_row = 0;
    if (parser->label_column == NO_COLUMN || parser->columns[parser->label_column].given.place == NO_COLUMN)
        data->labels = NULL;
    names_copy(arena, &parser->names, &data->names);
    if (run_granted(run, arena) && run_ok(run) && parser->purpose == FOR_TRAINING && !parser->awaits_labels &&
        !parser->label_is_number && data->labels)
        check_first_label(run, parser, data);
    if (run_ok(run))
        return data;
    dataset_free(data);
    return NULL;
}

void parser_warn(Run *run, const TableParser *parser) {
    size_t missing = 0, gappy = 0, worst = 0;
    for (size_t c = 0; c < parser->schema.count; c++) {
        const TableColumn *column = &parser->columns[c];
        missing += column->n_missing;
        gappy += column->n_missing > 0;
        worst = column->n_missing > parser->columns[worst].n_missing ? c : worst;
        if (column->n_unseen)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: column %s has %zu cells of categories that the model has not seen; they count as none",
                    parser->file, column_title(parser, c).text, column->n_unseen);
        if (column->outlier_lead > 1)
            run_say(run, ACCGEN_EVENT_WARNING,
                    "%s: column %s repeats %g, far outside the model's %g to %g; if that marks a missing value, give "
                    "--missing %zu=%g",
                    parser->file, column_title(parser, c).text, column->outlier, column->earlier->least,
                    column->earlier->greatest, column->given.place + 1, column->outlier);
    }
    if (missing)
        run_say(run, ACCGEN_EVENT_WARNING,
                "%s: %zu missing values in %zu columns get their column's mean; column %s has %zu", parser->file,
                missing, gappy, column_title(parser, worst).text, parser->columns[worst].n_missing);
    if (parser->n_unlabelled)
        run_say(run, ACCGEN_EVENT_WARNING, "%s: %zu rows have no label and are skipped, the first on line %zu",
                parser->file, parser->n_unlabelled, parser->first_unlabelled);
}
