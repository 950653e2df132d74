#include "table/shape/other_lines.h"

#include "table/cells/cells.h"
#include "table/shape/tally.h"
#include "table/shape/totals.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HEADING_LINES = 3, MOST_FOOTER_LINES = 30, MOST_LISTED_RUNS = 40, LEAST_REPEATING = 20 };

typedef enum {
    LINE_PREAMBLE,
    LINE_HEADINGS,
    LINE_HEADER_AGAIN,
    LINE_TOTALS,
    LINE_FOOTER,
    LINE_SHORT,
    N_LINE_KINDS
} LineKind;

/* The first runs of adjacent lines, and how many there are in all. */
typedef struct {
    size_t count, n_runs, n_listed;
    size_t first[MOST_LISTED_RUNS], last[MOST_LISTED_RUNS];
} LineList;

typedef struct OtherLines {
    const char *listed; /* by the user, and then nothing is guessed; or NULL */
    LineList found[N_LINE_KINDS];
    bool *holds_numbers; /* per place */
    ColumnSums *sums;
    size_t n_rows;
    bool writes_last_gaps; /* some row has an empty last cell */
} OtherLines;

static void note_line(const TableParser *parser, size_t row, LineKind kind) {
    LineList *list = &parser->other_lines->found[kind];
    size_t line = parser->rows[row].line;
    list->count++;
    if (list->n_runs > 0 && list->last[list->n_runs - 1] + 1 == line) {
        list->last[list->n_runs - 1] = line;
        list->n_listed++;
    } else if (list->n_runs < MOST_LISTED_RUNS) {
        list->first[list->n_runs] = list->last[list->n_runs] = line;
        list->n_runs++;
        list->n_listed++;
    }
}

/* ---- The lines that the user lists ---- */

/* Reads N, N-M or N- and a comma. NULL if there is something else. */
static const char *read_run(const char *text, size_t *first, size_t *last) {
    char *end = NULL;
    if (isdigit((unsigned char)*text))
        *first = *last = strtoull(text, &end, 10);
    if (end && *end == '-')
        *last = isdigit((unsigned char)*++end) ? strtoull(end, &end, 10) : SIZE_MAX;
    return end && *first <= *last && (!*end || (*end == ',' && end[1])) ? end + (*end == ',') : NULL;
}

static bool is_listed(const char *listed, size_t line) {
    size_t first = 1, last = 0;
    while (listed && *listed && (line < first || line > last))
        listed = read_run(listed, &first, &last);
    return line >= first && line <= last;
}

bool other_lines_open(Run *run, TableParser *parser, const Settings *settings) {
    OtherLines *others = parser->other_lines = arena_array(&parser->arena, 1, sizeof *others);
    const char *listed = settings->skipped_lines, *rest = listed && strcmp(listed, "none") != 0 ? listed : "";
    if (others && listed)
        others->listed = arena_text(&parser->arena, rest);
    if (!run_granted(run, &parser->arena))
        return false;
    for (size_t first, last; rest && *rest;)
        rest = read_run(rest, &first, &last);
    if (!rest)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "skip must be none, or lines such as 1-3,5,402-, not '%.60s'",
                        listed);
    size_t kept = 0;
    for (size_t row = 0; others && row < parser->n_rows; row++)
        if (!is_listed(others->listed, parser->rows[row].line))
            parser->rows[kept++] = parser->rows[row];
    parser->n_rows = kept;
    return true;
}

/* ---- Lines of words ---- */

static bool comes_again(const TableParser *parser, size_t row, size_t place) {
    const char *text = parser_cell(parser, row, place);
    for (size_t other = parser->first_row; other < parser->n_rows; other++)
        if (other != row && strcmp(parser_cell(parser, other, place), text) == 0)
            return true;
    return is_known_category(parser, place, text);
}

/* Whether the next rows' cells in this place are values that repeat. */
static bool repeats_below(const TableParser *parser, size_t row, size_t place) {
    size_t n_repeating = 0;
    for (size_t other = row + 1; other <= row + LEAST_REPEATING && other < parser->n_rows; other++)
        n_repeating += *parser_cell(parser, other, place) && comes_again(parser, other, place);
    return 2 * n_repeating > LEAST_REPEATING;
}

/* Of a line's cells: those in columns of numbers, and whether any of its words is a value in its column. */
static Tally tally_over_numbers(const TableParser *parser, size_t row, bool *has_value) {
    Tally over = {0};
    for (size_t place = 0; place < parser->width; place++)
        if (parser->other_lines->holds_numbers[place])
            tally_cell(&over, parser_cell(parser, row, place));
    *has_value = over.numbers > 0 && 2 * over.numbers >= over.words;
    for (size_t place = 0; !*has_value && place < parser->width; place++) {
        Tally cell = {0};
        tally_cell(&cell, parser_cell(parser, row, place));
        *has_value = cell.words > 0 && comes_again(parser, row, place);
    }
    return over;
}

/* Words where no row has such words, and no numbers where the rows have them. */
static bool holds_headings(const TableParser *parser, size_t row) {
    bool has_value, has_numbers = false;
    size_t over_categories = 0, over_numbers = tally_over_numbers(parser, row, &has_value).words;
    for (size_t place = 0; !has_value && place < parser->width; place++) {
        has_numbers |= parser->other_lines->holds_numbers[place];
        over_categories +=
            over_numbers == 0 && !cell_is_blank(parser_cell(parser, row, place)) && repeats_below(parser, row, place);
    }
    return !has_value && (over_numbers > 0 || over_categories > !has_numbers);
}

/* A word such as Total as its first, which is no value in that column. */
static bool is_summary(const TableParser *parser, size_t row) {
    size_t place = 0;
    while (place + 1 < parser->width && !*parser_cell(parser, row, place))
        place++;
    return names_summary(parser_cell(parser, row, place)) && !comes_again(parser, row, place) &&
           parser->n_rows - parser->first_row + parser->other_lines->n_rows > LEAST_REPEATING / 4 &&
           (parser->other_lines->holds_numbers[place] || strcasestr(parser_cell(parser, row, place), "total") ||
            parser->n_rows - parser->first_row > LEAST_REPEATING);
}

static void find_columns_of_numbers(const TableParser *parser, bool *holds_numbers) {
    for (size_t place = 0; place < parser->width; place++) {
        Tally below = {0};
        for (size_t row = parser->first_row + (parser->first_row + 1 < parser->n_rows); row < sample_end(parser); row++)
            if (parser->rows[row].count > 1 || parser->width == 1)
                tally_cell(&below, parser_cell(parser, row, place));
        holds_numbers[place] = below.numbers >= larger_size(1, below.words);
    }
}

bool pass_further_headings(Run *run, TableParser *parser) {
    OtherLines *others = parser->other_lines;
    others->holds_numbers = arena_buffer(&parser->arena, parser->width, sizeof(bool));
    others->sums = arena_array(&parser->arena, parser->width, sizeof(ColumnSums));
    if (!run_granted(run, &parser->arena))
        return false;
    for (size_t row = 0; row + parser->has_header < parser->first_row; row++)
        note_line(parser, row, LINE_PREAMBLE);
    find_columns_of_numbers(parser, others->holds_numbers);
    for (size_t count = 1;
         parser->has_header && !others->listed && count < MOST_HEADING_LINES && parser->first_row + 1 < parser->n_rows;
         count++) {
        bool has_total =
            strcasestr(parser_cell(parser, parser->first_row, 0), "total") && is_summary(parser, parser->first_row);
        if (!has_total && !holds_headings(parser, parser->first_row))
            break;
        note_line(parser, parser->first_row++, has_total ? LINE_TOTALS : LINE_HEADINGS);
    }
    return true;
}

/* Until the file's end is seen, a line with all the table's cells is taken for a row. */
static bool is_footer(const TableParser *parser, size_t row, bool is_last) {
    bool fits = parser_row_fits(parser, row, parser->width), has_value;
    if (fits && !is_last)
        return false;
    if (is_summary(parser, row))
        return true;
    size_t filled = count_filled(parser, row), over_numbers = tally_over_numbers(parser, row, &has_value).words;
    const char *first = parser_cell(parser, row, 0);
    if (!fits && filled <= larger_size(1, parser->width / 2) && tally_row(parser, row).words > 0)
        return !comes_again(parser, row, 0) || !parser->has_header;
    bool is_phrase = filled == 1 && parser->width > 2 && strpbrk(first, " :") && !cell_is_any_number(first);
    return !has_value && parser->width > 1 && (over_numbers > 0 || is_phrase);
}

/* ---- The rows ---- */

static bool repeats_header(const TableParser *parser, size_t row) {
    bool repeats = parser->headings && parser->width > 1, has_word = false;
    for (size_t place = 0; repeats && place < parser->width; place++) {
        repeats = strcmp(parser_cell(parser, row, place), parser->headings[place]) == 0;
        has_word |= repeats && !cell_is_any_number(parser->headings[place]);
    }
    return repeats && has_word;
}

/* Some programs leave out a row's last cells if they are empty. A row that has lost another cell shows by a word among
 * numbers, and a file that is cut off by having no other short row. */
static bool may_lack_last_gaps(const TableParser *parser, size_t row, bool is_last) {
    const OtherLines *others = parser->other_lines;
    size_t count = parser->rows[row].count;
    if (count >= parser->width || !parser->has_header || others->writes_last_gaps ||
        (is_last && row + 1 == parser->n_rows && others->found[LINE_SHORT].count == 0 &&
         others->n_rows > LEAST_REPEATING))
        return false;
    Tally cell = {0};
    tally_cell(&cell, parser_cell(parser, row, count - 1));
    return !others->holds_numbers[count - 1] || cell.words == 0 || others->holds_numbers[count];
}

static bool reject_width(Run *run, const TableParser *parser, size_t line, size_t count) {
    return RUN_FAIL(run, ACCGEN_ERR_FORMAT,
                    "%s: line %zu: %zu cells, where the table has %zu columns; if it is no row, give --skip %zu",
                    parser->file, line, count, parser->width, line);
}

/* N_LINE_KINDS for a whole row. */
static LineKind kind_of_line(const TableParser *parser, size_t row, size_t footer, bool is_last) {
    const OtherLines *others = parser->other_lines;
    if (repeats_header(parser, row))
        return LINE_HEADER_AGAIN;
    bool is_near_end = is_last && row + MOST_HEADING_LINES >= footer;
    if (!others->listed && (row >= footer || is_total(parser, row, is_near_end, others->holds_numbers, others->sums)))
        return row < footer || is_summary(parser, row) ? LINE_TOTALS : LINE_FOOTER;
    return parser_row_fits(parser, row, parser->width) ? N_LINE_KINDS : LINE_SHORT;
}

static size_t drop_listed_and_comments(TableParser *parser) {
    OtherLines *others = parser->other_lines;
    size_t kept = parser->first_row;
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        if (is_listed(others->listed, parser->rows[row].line) ||
            (starts_with_hash(parser, row) && !parser_row_fits(parser, row, parser->width)))
            continue;
        parser->rows[kept++] = parser->rows[row];
    }
    return kept;
}

bool drop_other_lines(Run *run, TableParser *parser, bool is_last) {
    OtherLines *others = parser->other_lines;
    size_t footer = parser->n_rows = drop_listed_and_comments(parser), kept = parser->first_row;
    while (!others->listed && footer > parser->first_row + (others->n_rows == 0) &&
           parser->n_rows - footer < MOST_FOOTER_LINES && is_footer(parser, footer - 1, is_last))
        footer--;
    const LineList *footers = &others->found[LINE_FOOTER];
    if (footers->count > 0 && footer > parser->first_row)
        return RUN_FAIL(run, ACCGEN_ERR_FORMAT, "%s: line %zu does not fit the table; if it is no row, give --skip %zu",
                        parser->file, *footers->first, *footers->first);
    for (size_t row = parser->first_row; row < footer; row++)
        others->writes_last_gaps |=
            parser->rows[row].count == parser->width && !*parser_cell(parser, row, parser->width - 1);
    for (size_t row = parser->first_row; row < parser->n_rows; row++) {
        LineKind kind = kind_of_line(parser, row, footer, is_last);
        if (kind == LINE_SHORT && !may_lack_last_gaps(parser, row, is_last))
            return reject_width(run, parser, parser->rows[row].line, parser->rows[row].count);
        if (kind != N_LINE_KINDS)
            note_line(parser, row, kind);
        parser->rows[row].is_taken = kind >= LINE_SHORT;
        others->n_rows += kind >= LINE_SHORT;
    }
    for (size_t row = parser->first_row; row < parser->n_rows; row++)
        if (parser->rows[row].is_taken)
            parser->rows[kept++] = parser->rows[row];
    parser->n_rows = kept;
    return true;
}

static Spelling spell_lines(const LineList *list) {
    Spelling lines = {""};
    size_t length = 0;
    for (size_t i = 0; i < list->n_runs && length < sizeof lines.text / 2; i++)
        length += (size_t)snprintf(lines.text + length, sizeof lines.text - length,
                                   list->first[i] < list->last[i] ? "%s%zu-%zu" : "%s%zu",
                                   i                 ? ", "
                                   : list->count > 1 ? "lines "
                                                     : "line ",
                                   list->first[i], list->last[i]);
    if (list->n_listed < list->count)
        snprintf(lines.text + length, sizeof lines.text - length, " and %zu more", list->count - list->n_listed);
    return lines;
}

void say_other_lines(Run *run, const TableParser *parser) {
    static const char *const KINDS[N_LINE_KINDS] = {[LINE_PREAMBLE] = "skipped as a preamble",
                                                    [LINE_HEADINGS] = "skipped as units or further headings",
                                                    [LINE_HEADER_AGAIN] = "skipped as the header again",
                                                    [LINE_TOTALS] = "skipped as totals",
                                                    [LINE_FOOTER] = "skipped as a footer",
                                                    [LINE_SHORT] = "read as if the last cells were empty"};
    for (LineKind kind = 0; parser->other_lines && kind < N_LINE_KINDS; kind++) {
        bool is_no_row = kind == LINE_HEADER_AGAIN || (kind == LINE_PREAMBLE && parser->has_header);
        if (parser->other_lines->found[kind].count > 0)
            run_say(run, is_no_row ? ACCGEN_EVENT_NOTE : ACCGEN_EVENT_WARNING, "%s: %s: %s%s", parser->file,
                    KINDS[kind], spell_lines(&parser->other_lines->found[kind]).text,
                    kind == LINE_HEADER_AGAIN || kind == LINE_SHORT ? "" : "; --skip lists other lines, or none");
    }
}
