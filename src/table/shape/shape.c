/* What a file leaves unsaid: where the table starts, whether it has a header, and how it writes decimals. */
#include "table/shape/shape.h"
#include "table/cells/cells.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SAMPLED_ROWS = 200 };

static size_t sample_end(const TableParser *parser) {
    return smaller_size(parser->n_rows, parser->first_row + SAMPLED_ROWS);
}

static bool starts_with_hash(const TableParser *parser, size_t row) {
    return *parser_cell(parser, row, 0) == '#';
}

/* The commonest number of cells; on a tie, that of the later row. Rows that may be comments count only if all may. */
static size_t usual_width(const TableParser *parser) {
    size_t counts[SAMPLED_ROWS], n_counts = 0, width = 0, most = 0;
    for (size_t pass = 0; pass < 2 && n_counts == 0; pass++)
        for (size_t row = 0; row < parser->n_rows && n_counts < SAMPLED_ROWS; row++)
            if (pass == 1 || !starts_with_hash(parser, row))
                counts[n_counts++] = parser->rows[row].count;
    for (size_t i = 0; i < n_counts; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < n_counts; j++)
            alike += counts[j] == counts[i];
        if (alike >= most) {
            most = alike;
            width = counts[i];
        }
    }
    return width;
}

/* A row that starts with '#' is a comment unless it has the table's cells. */
static void drop_comments(TableParser *parser) {
    size_t kept = 0;
    for (size_t row = 0; row < parser->n_rows; row++)
        if (!starts_with_hash(parser, row) || parser_row_fits(parser, row, parser->width))
            parser->rows[kept++] = parser->rows[row];
    parser->n_rows = kept;
}

typedef struct {
    size_t words, numbers;
} Tally;

static void tally_cell(Tally *tally, const char *text) {
    if (!cell_is_blank_number(text))
        ++*(cell_is_any_number(text) ? &tally->numbers : &tally->words);
}

static Tally tally_row(const TableParser *parser, size_t row) {
    Tally tally = {0};
    for (size_t place = 0; place < parser->rows[row].count; place++)
        tally_cell(&tally, parser_cell(parser, row, place));
    return tally;
}

/* Whether an earlier model has this category in this place. */
static bool is_known_category(const TableParser *parser, size_t place, const char *text) {
    for (size_t i = 0; i < parser->n_layouts; i++)
        if (place < parser->layouts[i]->count && field_category(&parser->layouts[i]->fields[place], text))
            return true;
    return false;
}

static bool is_known_name(const TableParser *parser, const char *text) {
    for (size_t i = 0; i < parser->n_layouts; i++)
        if (schema_find(parser->layouts[i], text))
            return true;
    return false;
}

/* A row of data may be mostly empty too. It shows by a mark of a missing value, or by a model's category. */
static bool shows_data(const TableParser *parser, size_t row) {
    for (size_t place = 0; parser->rows[row].count == parser->width && place < parser->width; place++) {
        const char *text = parser_cell(parser, row, place);
        if ((*text && cell_is_blank(text)) || is_known_category(parser, place, text))
            return true;
    }
    return false;
}

static size_t count_filled(const TableParser *parser, size_t row) {
    Tally tally = tally_row(parser, row);
    return tally.words + tally.numbers;
}

/* Words in a row that is short or mostly empty. */
static bool may_be_title(const TableParser *parser, size_t row) {
    bool is_full =
        parser->rows[row].count == parser->width && count_filled(parser, row) > larger_size(1, parser->width / 2);
    return parser->width > 1 && !is_full && tally_row(parser, row).words > 0 && !shows_data(parser, row);
}

static bool stands_over_header(const TableParser *parser, size_t row) {
    Tally next = tally_row(parser, row + 1);
    return next.numbers == 0 && next.words > larger_size(count_filled(parser, row), parser->width / 2);
}

static bool is_lone_phrase(const TableParser *parser, size_t row) {
    const char *first = parser_cell(parser, row, 0);
    return count_filled(parser, row) == 1 && (parser->rows[row].count != parser->width ||
                                              (parser->width > 2 && strchr(first, ' ')) || strcmp(first, "sep=") == 0);
}

/* All such rows above a header are titles. With no header under them, only the first that are lone phrases. */
static size_t count_titles(const TableParser *parser) {
    size_t lone = 0;
    for (size_t row = 0; row + 1 < sample_end(parser) && may_be_title(parser, row); row++) {
        if (stands_over_header(parser, row))
            return row + 1;
        lone += lone == row && is_lone_phrase(parser, row);
    }
    return lone;
}

/* Whether a list with commas between has this item, in any letter case. */
static bool is_listed(const TextList *lists, const char *item) {
    for (size_t i = 0; i < lists->count; i++)
        for (const char *at = lists->items[i]; *at; at += strcspn(at, ",") + (strchr(at, ',') != NULL))
            if (strcspn(at, ",") == strlen(item) && strncasecmp(at, item, strlen(item)) == 0)
                return true;
    return false;
}

static bool is_known_categorical(const TableParser *parser, const Settings *settings, size_t place, const char *text) {
    char number[32];
    snprintf(number, sizeof number, "%zu", place + 1);
    return (is_listed(&settings->categorical, number) && isalpha((unsigned char)*text) == 0) ||
           is_known_category(parser, place, text);
}

/* A row against those under it. */
typedef struct {
    Tally over_numbers;   /* its cells in columns of numbers */
    size_t stray;         /* the place of such a word */
    size_t like_values;   /* such words that are more like 3+ or <5 than like a name */
    size_t recurring;     /* its words that come again in their columns */
    size_t known;         /* its cells that are an earlier model's column names */
    size_t known_numbers; /* the same that are numbers, such as wavelengths */
    bool names_column;    /* the label's, or one that the settings name */
    bool counts_up;
} Signs;

static void read_signs(const TableParser *parser, const Settings *settings, size_t top, const bool *is_copy,
                       size_t place, Signs *signs) {
    const char *text = parser_cell(parser, top, place);
    Tally below = {0};
    bool recurs = false, is_word = !cell_is_any_number(text) && !cell_is_blank_number(text);
    for (size_t row = top + 1; row < sample_end(parser); row++) {
        if (is_copy[row - top])
            continue;
        tally_cell(&below, parser_cell(parser, row, place));
        recurs |= strcmp(parser_cell(parser, row, place), text) == 0;
    }
    recurs |= is_word && is_known_categorical(parser, settings, place, text);
    if (below.numbers > below.words && !recurs) {
        tally_cell(&signs->over_numbers, text);
        signs->stray = is_word ? place : signs->stray;
        signs->like_values += is_word && (strchr("0123456789<>", *text) || below.words > 0);
    } else if (below.numbers > below.words) {
        signs->over_numbers.numbers += cell_is_any_number(text);
    }
    signs->recurring += recurs && is_word;
    signs->known += is_word && is_known_name(parser, text);
    signs->known_numbers += !is_word && is_known_name(parser, text);
    signs->names_column |= is_word && !recurs &&
                           ((strlen(text) > 1 && is_label_heading(text)) || is_listed(&settings->categorical, text) ||
                            (settings->label && strcasecmp(text, settings->label) == 0));
    double number, first;
    signs->counts_up &= text[strspn(text, "0123456789")] == '\0' && text_is_number(text, &number) &&
                        text_is_number(parser_cell(parser, top, 0), &first) && first == 0 && number == (double)place;
}

static Signs signs_of(const TableParser *parser, const Settings *settings, size_t row) {
    Signs signs = {.counts_up = parser->width > 2};
    /* Among rows with numbers, a row of words that comes again is a header that does. */
    bool is_copy[SAMPLED_ROWS + 1] = {0};
    bool may_repeat =
        row + 1 < parser->n_rows && tally_row(parser, row).numbers == 0 && tally_row(parser, row + 1).numbers > 0;
    for (size_t other = row + 1; may_repeat && other < sample_end(parser); other++) {
        is_copy[other - row] = true;
        for (size_t place = 0; is_copy[other - row] && place < parser->width; place++)
            is_copy[other - row] = strcmp(parser_cell(parser, other, place), parser_cell(parser, row, place)) == 0;
    }
    for (size_t place = 0; place < parser->width; place++)
        read_signs(parser, settings, row, is_copy, place, &signs);
    return signs;
}

static bool shows_header(const TableParser *parser, const Signs *signs) {
    Tally over = signs->over_numbers;
    bool may_be_values = signs->recurring > 0 && signs->like_values == over.words;
    return signs->names_column || 2 * signs->known >= parser->width ||
           (parser->width > 1 && signs->known + signs->known_numbers == parser->width) ||
           (!may_be_values && ((over.words > 0 && over.numbers == 0) || over.words > over.numbers + 1));
}

/* A comment above the header may have the table's cells by chance. Then it is a row of words over the header. */
static void pass_comments(TableParser *parser, const Settings *settings) {
    size_t row = parser->first_row;
    while (row + 1 < sample_end(parser) && starts_with_hash(parser, row))
        row++;
    if (row == parser->first_row)
        return;
    Signs top = signs_of(parser, settings, row - 1), next = signs_of(parser, settings, row);
    if (settings->header == HEADER_NO)
        parser->first_row = top.over_numbers.words > 0 && top.over_numbers.numbers == 0 ? row : parser->first_row;
    else if (shows_header(parser, &next) && next.known >= top.known)
        parser->first_row = row;
    else if (shows_header(parser, &top))
        parser->first_row = row - 1;
}

static bool find_header(Run *run, const TableParser *parser, const Settings *settings, bool *has_header) {
    Signs signs = signs_of(parser, settings, parser->first_row);
    if ((*has_header = shows_header(parser, &signs)))
        return true;
    if (signs.over_numbers.words > 0)
        return parser_reject(run, parser, parser->first_row,
                             "column %zu: '%.40s' is not a number; if this line is the header, give --header; if it is "
                             "not, --header no, and --missing for a code or --categorical for a category",
                             signs.stray + 1, parser_cell(parser, parser->first_row, signs.stray));
    if (signs.counts_up)
        return parser_reject(run, parser, parser->first_row,
                             "this line may number the columns; give --header yes or --header no");
    /* In a table of words, the header is the row whose words never come again. */
    bool has_layout = parser->n_layouts > 0 && parser->purpose != FOR_TRAINING;
    *has_header = tally_row(parser, parser->first_row).numbers == 0 && signs.recurring == 0 && !has_layout;
    return true;
}

/* 1,234 and 1.234 may be either; 1,5 and 0.234 show the mark. */
static bool find_mark(Run *run, TableParser *parser) {
    size_t only_point = 0, only_comma = 0, doubt_row = 0;
    const char *doubt = NULL;
    for (size_t row = parser->first_row; row < parser->n_rows && only_point + only_comma < SAMPLED_ROWS; row++) {
        for (size_t place = 0; place < parser->width; place++) {
            const char *text = parser_cell(parser, row, place);
            double by_point, by_comma;
            if (!strpbrk(text, ".,"))
                continue;
            bool point = cell_amount(text, DECIMAL_POINT, &by_point),
                 comma = cell_amount(text, DECIMAL_COMMA, &by_comma);
            only_point += point && !comma;
            only_comma += comma && !point;
            if (point && comma && !doubt && strchr(text, parser->delimiter == ';' ? '.' : ',')) {
                doubt = text;
                doubt_row = row;
            }
        }
    }
    parser->mark =
        only_comma > only_point || (only_point == 0 && parser->delimiter == ';') ? DECIMAL_COMMA : DECIMAL_POINT;
    return !doubt || only_point + only_comma > 0 ||
           parser_reject(
               run, parser, doubt_row,
               "the mark in '%.40s' may be for decimals or for thousands; give --decimal point or --decimal comma",
               doubt);
}

static bool is_unused(const TableParser *parser, size_t place) {
    for (size_t row = parser->first_row; row < parser->n_rows; row++)
        if (*parser_cell(parser, row, place))
            return false;
    return true;
}

/* NumPy writes "# " before a header, and so a model may know the first name without it. */
static const char *heading_at(const TableParser *parser, size_t header, size_t place) {
    const char *text = parser_cell(parser, header, place), *bare = text + strspn(text, "# ");
    return place == 0 && !is_known_name(parser, text) && is_known_name(parser, bare) ? bare : text;
}

/* A second 'note' becomes 'note.1', as in pandas and R. */
static bool number_twins(Run *run, TableParser *parser) {
    Schema *schema = &parser->schema;
    size_t twin, *counts = arena_array(&parser->arena, schema->count, sizeof *counts);
    if (!parser_index_names(run, parser, &twin) || twin == NO_COLUMN)
        return run_ok(run);
    const char **names = arena_array(&parser->arena, schema->count, sizeof(const char *));
    for (size_t c = twin; names && c < schema->count; c++) {
        const Field *first = schema_find(schema, schema->fields[c].name);
        Spelling name;
        if (first && first != &schema->fields[c]) {
            snprintf(name.text, sizeof name.text, "%.900s.%zu", first->name, ++counts[first - schema->fields]);
            names[c] = arena_text(&parser->arena, name.text);
        }
    }
    for (size_t c = twin; names && c < schema->count; c++)
        schema->fields[c].name = names[c] ? names[c] : schema->fields[c].name;
    return run_granted(run, &parser->arena) && parser_index_names(run, parser, &twin) &&
           (twin == NO_COLUMN ||
            parser_reject(run, parser, parser->first_row, "two columns are named '%.60s'", schema->fields[twin].name));
}

/* R writes no heading over its row names, so that header is one cell short. */
static bool name_fields(Run *run, TableParser *parser, bool has_header) {
    Schema *schema = &parser->schema;
    size_t header = parser->first_row, shift = has_header && parser->rows[header].count + 1 == parser->width;
    if (has_header && !shift &&
        (parser->rows[header].count < parser->width || *parser_cell(parser, header, parser->width)))
        return parser_reject(run, parser, header, "the header has %zu cells, and the rows have %zu",
                             parser->rows[header].count, parser->width);
    if (!parser_make_fields(run, parser))
        return false;
    for (size_t c = shift; has_header && c < parser->width; c++)
        schema->fields[c].name = arena_text(&parser->arena, heading_at(parser, header, c - shift));
    parser->headings = has_header && !shift ? arena_buffer(&parser->arena, parser->width, sizeof(const char *)) : NULL;
    for (size_t c = 0; parser->headings && c < parser->width; c++)
        parser->headings[c] = arena_text(&parser->arena, parser_cell(parser, header, c));
    if (!run_granted(run, &parser->arena) || !number_twins(run, parser))
        return false;
    parser->has_header = has_header;
    parser->first_row += has_header;
    return true;
}

bool settle_shape(Run *run, TableParser *parser, const Settings *settings) {
    if (parser->n_rows == 0)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line 1: the file has no rows", parser->file);
    parser->width = usual_width(parser);
    drop_comments(parser);
    parser->first_row = count_titles(parser);
    pass_comments(parser, settings);
    if (parser->first_row > 0)
        run_say(run, ACCGEN_EVENT_NOTE, "%s: the table starts on line %zu", parser->file,
                parser->rows[parser->first_row].line);
    /* A delimiter at the end of each line makes no column, unless a model expects one there. */
    size_t expected =
        parser->n_layouts > 0 && parser->layouts[0]->n_given <= parser->width ? parser->layouts[0]->n_given : 1;
    while (parser->width > expected && is_unused(parser, parser->width - 1))
        parser->width--;
    bool has_header = settings->header == HEADER_YES;
    if (settings->header == HEADER_AUTO && !find_header(run, parser, settings, &has_header))
        return false;
    if (!name_fields(run, parser, has_header))
        return false;
    if (parser->first_row == parser->n_rows)
        return parser_reject(run, parser, parser->n_rows - 1, "the file has no rows under its header");
    parser->mark = (Decimal)settings->decimal;
    return parser->mark != DECIMAL_AUTO || find_mark(run, parser);
}
