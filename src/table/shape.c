/* What a file leaves unsaid: where the table starts, whether it has a header, and how it writes decimals. */
#include "table/cells.h"
#include "table/table_parser.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SAMPLED_ROWS = 200 };

static size_t sample_end(const Sheet *sheet) {
    return smaller_size(sheet->n_rows, sheet->first_row + SAMPLED_ROWS);
}

static bool starts_with_hash(const Sheet *sheet, size_t row) {
    return *sheet_cell(sheet, row, 0) == '#';
}

/* The commonest number of cells; on a tie, that of the later row. Rows that may be comments count only if all may. */
static size_t usual_width(const Sheet *sheet) {
    size_t counts[SAMPLED_ROWS], n_counts = 0, width = 0, most = 0;
    for (size_t pass = 0; pass < 2 && n_counts == 0; pass++)
        for (size_t row = 0; row < sheet->n_rows && n_counts < SAMPLED_ROWS; row++)
            if (pass == 1 || !starts_with_hash(sheet, row))
                counts[n_counts++] = sheet->rows[row].count;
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
static void drop_comments(Sheet *sheet) {
    size_t kept = 0;
    for (size_t row = 0; row < sheet->n_rows; row++)
        if (!starts_with_hash(sheet, row) || sheet_row_fits(sheet, row, sheet->width))
            sheet->rows[kept++] = sheet->rows[row];
    sheet->n_rows = kept;
}

typedef struct {
    size_t words, numbers;
} Tally;

static void tally_cell(Tally *tally, const char *text) {
    if (!cell_is_blank_number(text))
        ++*(cell_is_any_number(text) ? &tally->numbers : &tally->words);
}

static Tally tally_row(const Sheet *sheet, size_t row) {
    Tally tally = {0};
    for (size_t place = 0; place < sheet->rows[row].count; place++)
        tally_cell(&tally, sheet_cell(sheet, row, place));
    return tally;
}

/* A row of data may be mostly empty too. It shows by a mark of a missing value, or by a model's category. */
static bool shows_data(const Sheet *sheet, size_t row) {
    const Schema *guide = sheet->n_guides > 0 ? sheet->guides[0] : NULL;
    for (size_t place = 0; sheet->rows[row].count == sheet->width && place < sheet->width; place++) {
        const char *text = sheet_cell(sheet, row, place);
        if ((*text && cell_is_blank(text)) ||
            (guide && place < guide->count && field_category(&guide->fields[place], text)))
            return true;
    }
    return false;
}

/* Words in a row that is short or mostly empty, above a row of words: the header. Or a lone cell of words. */
static size_t count_titles(const Sheet *sheet) {
    size_t lone = 0;
    for (size_t row = 0; row + 1 < sample_end(sheet); row++) {
        Tally tally = tally_row(sheet, row), next = tally_row(sheet, row + 1);
        size_t filled = tally.words + tally.numbers, count = sheet->rows[row].count;
        if (tally.words == 0 || (count == sheet->width && filled > larger_size(1, sheet->width / 2)) ||
            sheet->width < 2 || shows_data(sheet, row))
            break;
        if (next.numbers == 0 && next.words > larger_size(filled, sheet->width / 2))
            return row + 1;
        const char *first = sheet_cell(sheet, row, 0);
        bool is_lone = filled == 1 && (count != sheet->width || (sheet->width > 2 && strchr(first, ' ')) ||
                                       strcmp(first, "sep=") == 0);
        lone += lone == row && is_lone;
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

static bool is_known_categorical(const Sheet *sheet, const Settings *settings, size_t place, const char *text) {
    char number[32];
    snprintf(number, sizeof number, "%zu", place + 1);
    const Schema *guide = sheet->n_guides > 0 ? sheet->guides[0] : NULL;
    return (is_listed(&settings->categorical, number) && isalpha((unsigned char)*text) == 0) ||
           (guide && place < guide->count && field_category(&guide->fields[place], text));
}

/* A row against those under it. */
typedef struct {
    Tally over_numbers; /* its cells in columns of numbers */
    size_t stray;       /* the place of such a word */
    size_t like_values; /* such words that are more like 3+ or <5 than like a name */
    size_t recurring;   /* its words that come again in their columns */
    size_t known;       /* its cells that are an earlier model's column names */
    bool names_column;  /* the label's, or one that the settings name */
    bool counts_up;
} Signs;

static void read_signs(const Sheet *sheet, const Settings *settings, size_t top, size_t place, Signs *signs) {
    const char *text = sheet_cell(sheet, top, place);
    Tally below = {0};
    bool recurs = false, is_word = !cell_is_any_number(text) && !cell_is_blank_number(text);
    for (size_t row = top + 1; row < sample_end(sheet); row++) {
        tally_cell(&below, sheet_cell(sheet, row, place));
        recurs |= strcmp(sheet_cell(sheet, row, place), text) == 0;
    }
    recurs |= is_word && is_known_categorical(sheet, settings, place, text);
    if (below.numbers > below.words && !recurs) {
        tally_cell(&signs->over_numbers, text);
        signs->stray = is_word ? place : signs->stray;
        signs->like_values += is_word && (strchr("0123456789<>", *text) || below.words > 0);
    } else if (below.numbers > below.words) {
        signs->over_numbers.numbers += cell_is_any_number(text);
    }
    signs->recurring += recurs && is_word;
    signs->known += is_word && sheet->n_guides > 0 && schema_find(sheet->guides[0], text);
    signs->names_column |= is_word && !recurs &&
                           ((strlen(text) > 1 && is_label_heading(text)) || is_listed(&settings->categorical, text) ||
                            (settings->label && strcasecmp(text, settings->label) == 0));
    double number, first;
    signs->counts_up &= text[strspn(text, "0123456789")] == '\0' && text_is_number(text, &number) &&
                        text_is_number(sheet_cell(sheet, top, 0), &first) && first == 0 && number == (double)place;
}

static Signs signs_of(const Sheet *sheet, const Settings *settings, size_t row) {
    Signs signs = {.counts_up = sheet->width > 2};
    for (size_t place = 0; place < sheet->width; place++)
        read_signs(sheet, settings, row, place, &signs);
    return signs;
}

static bool shows_header(const Sheet *sheet, const Signs *signs) {
    Tally over = signs->over_numbers;
    bool may_be_values = signs->recurring > 0 && signs->like_values == over.words;
    return signs->names_column || 2 * signs->known >= sheet->width ||
           (!may_be_values && ((over.words > 0 && over.numbers == 0) || over.words > over.numbers + 1));
}

/* A comment above the header may have the table's cells by chance. Then it is a row of words over the header. */
static void pass_comments(Sheet *sheet, const Settings *settings) {
    size_t row = sheet->first_row;
    while (row + 1 < sample_end(sheet) && starts_with_hash(sheet, row))
        row++;
    if (row == sheet->first_row)
        return;
    Signs top = signs_of(sheet, settings, row - 1), next = signs_of(sheet, settings, row);
    if (settings->header == HEADER_NO)
        sheet->first_row = top.over_numbers.words > 0 && top.over_numbers.numbers == 0 ? row : sheet->first_row;
    else if (shows_header(sheet, &next) && next.known >= top.known)
        sheet->first_row = row;
    else if (shows_header(sheet, &top))
        sheet->first_row = row - 1;
}

static bool find_header(Run *run, const Sheet *sheet, const Settings *settings, bool *has_header) {
    Signs signs = signs_of(sheet, settings, sheet->first_row);
    if ((*has_header = shows_header(sheet, &signs)))
        return true;
    if (signs.over_numbers.words > 0)
        return sheet_reject(run, sheet, sheet->first_row,
                            "column %zu: '%.40s' is not a number; if this line is the header, give --header; if it is "
                            "not, --header no, and --missing for a code or --categorical for a category",
                            signs.stray + 1, sheet_cell(sheet, sheet->first_row, signs.stray));
    if (signs.counts_up)
        return sheet_reject(run, sheet, sheet->first_row,
                            "this line may number the columns; give --header yes or --header no");
    /* In a table of words, the header is the row whose words never come again. */
    bool is_guided = sheet->n_guides > 0 && (sheet->purpose != FOR_TRAINING || sheet->guides[0]->has_names);
    *has_header = tally_row(sheet, sheet->first_row).numbers == 0 && signs.recurring == 0 && !is_guided;
    return true;
}

/* 1,234 and 1.234 may be either; 1,5 and 0.234 show the mark. */
static bool find_mark(Run *run, Sheet *sheet) {
    size_t only_point = 0, only_comma = 0, doubt_row = 0;
    const char *doubt = NULL;
    for (size_t row = sheet->first_row; row < sheet->n_rows && only_point + only_comma < SAMPLED_ROWS; row++) {
        for (size_t place = 0; place < sheet->width; place++) {
            const char *text = sheet_cell(sheet, row, place);
            double by_point, by_comma;
            if (!strpbrk(text, ".,"))
                continue;
            bool point = cell_number(text, DECIMAL_POINT, &by_point),
                 comma = cell_number(text, DECIMAL_COMMA, &by_comma);
            only_point += point && !comma;
            only_comma += comma && !point;
            if (point && comma && !doubt && strchr(text, sheet->delimiter == ';' ? '.' : ',')) {
                doubt = text;
                doubt_row = row;
            }
        }
    }
    sheet->mark =
        only_comma > only_point || (only_point == 0 && sheet->delimiter == ';') ? DECIMAL_COMMA : DECIMAL_POINT;
    return !doubt || only_point + only_comma > 0 ||
           sheet_reject(
               run, sheet, doubt_row,
               "the mark in '%.40s' may be for decimals or for thousands; give --decimal point or --decimal comma",
               doubt);
}

static bool is_unused(const Sheet *sheet, size_t place) {
    for (size_t row = sheet->first_row; row < sheet->n_rows; row++)
        if (*sheet_cell(sheet, row, place))
            return false;
    return true;
}

/* NumPy writes "# " before a header, and so a model may know the first name without it. */
static const char *heading_at(const Sheet *sheet, size_t header, size_t place) {
    const char *text = sheet_cell(sheet, header, place), *bare = text + strspn(text, "# ");
    bool is_known_bare =
        sheet->n_guides > 0 && !schema_find(sheet->guides[0], text) && schema_find(sheet->guides[0], bare);
    return place == 0 && is_known_bare ? bare : text;
}

/* R writes no heading over its row names, so that header is one cell short. */
static bool name_fields(Run *run, Sheet *sheet, bool has_header) {
    Schema *schema = &sheet->schema;
    size_t header = sheet->first_row, shift = has_header && sheet->rows[header].count + 1 == sheet->width;
    if (has_header && !shift && (sheet->rows[header].count < sheet->width || *sheet_cell(sheet, header, sheet->width)))
        return sheet_reject(run, sheet, header, "the header has %zu cells, and the rows have %zu",
                            sheet->rows[header].count, sheet->width);
    if (!sheet_make_fields(run, sheet))
        return false;
    for (size_t c = shift; has_header && c < sheet->width; c++)
        schema->fields[c].name = arena_text(&sheet->arena, heading_at(sheet, header, c - shift));
    size_t twin;
    if (!sheet_index_names(run, sheet, &twin))
        return false;
    if (twin != NO_COLUMN)
        return sheet_reject(run, sheet, header, "two columns are named '%.60s'", schema->fields[twin].name);
    sheet->has_header = has_header;
    sheet->first_row += has_header;
    return true;
}

bool settle_shape(Run *run, Sheet *sheet, const Settings *settings) {
    if (sheet->n_rows == 0)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line 1: the file has no rows", sheet->file);
    sheet->width = usual_width(sheet);
    drop_comments(sheet);
    sheet->first_row = count_titles(sheet);
    pass_comments(sheet, settings);
    if (sheet->first_row > 0)
        run_say(run, ACCGEN_EVENT_NOTE, "%s: the table starts on line %zu", sheet->file,
                sheet->rows[sheet->first_row].line);
    /* A delimiter at the end of each line makes no column, unless a model expects one there. */
    size_t expected = sheet->n_guides > 0 && sheet->guides[0]->n_given <= sheet->width ? sheet->guides[0]->n_given : 1;
    while (sheet->width > expected && is_unused(sheet, sheet->width - 1))
        sheet->width--;
    bool has_header = settings->header == HEADER_YES;
    if (settings->header == HEADER_AUTO && !find_header(run, sheet, settings, &has_header))
        return false;
    if (!name_fields(run, sheet, has_header))
        return false;
    if (sheet->first_row == sheet->n_rows)
        return sheet_reject(run, sheet, sheet->n_rows - 1, "the file has no rows under its header");
    sheet->mark = (Decimal)settings->decimal;
    return sheet->mark != DECIMAL_AUTO || find_mark(run, sheet);
}
