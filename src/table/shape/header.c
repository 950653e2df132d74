#include "table/shape/header.h"

#include "table/cells/cells.h"
#include "table/shape/tally.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* ---- The signs of a header ---- */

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

bool find_header(Run *run, const TableParser *parser, const Settings *settings, bool *has_header) {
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

/* ---- What stands above it ---- */

/* A row of data may be mostly empty too. It shows by a mark of a missing value, or by a model's category. */
static bool shows_data(const TableParser *parser, size_t row) {
    for (size_t place = 0; parser->rows[row].count == parser->width && place < parser->width; place++) {
        const char *text = parser_cell(parser, row, place);
        if ((*text && cell_is_blank(text)) || is_known_category(parser, place, text))
            return true;
    }
    return false;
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

/* A preamble such as "year,2024" need not look like titles. It lacks the last column, and a plain header follows. */
static size_t find_fuller_header(const TableParser *parser, const Settings *settings) {
    for (size_t row = 1, most = 0; row + 1 < sample_end(parser); row++) {
        most = larger_size(most, count_filled(parser, row - 1));
        if (2 * most > parser->width && *parser_cell(parser, row - 1, parser->width - 1))
            break;
        Tally tally = tally_row(parser, row);
        if (tally.numbers > 0 || tally.words <= larger_size(most, parser->width / 2))
            continue;
        Signs signs = signs_of(parser, settings, row);
        if (signs.recurring == 0 && shows_header(parser, &signs))
            return row;
    }
    return 0;
}

void pass_preamble(TableParser *parser, const Settings *settings) {
    size_t header = settings->header == HEADER_NO ? 0 : find_fuller_header(parser, settings);
    parser->first_row = header > 0 ? header : count_titles(parser);
}

/* A comment above the header may have the table's cells by chance. Then it is a row of words over the header. */
void pass_comments(TableParser *parser, const Settings *settings) {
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
