#include "table/shape/decimal_mark.h"

#include "table/cells/cells.h"
#include "table/shape/tally.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 12, LEAST_LISTS = 20 };

/* Rising numbers of options, such as 1,3. Returns the second, or 1 if there is none, or else 0. */
static long second_option(const char *text) {
    long second = 1;
    for (long count = 0, last = 0; isdigit((unsigned char)*text) && *text != '0'; count++) {
        char *end;
        long option = strtol(text, &end, 10);
        if (option <= last || option > MOST_OPTIONS)
            break;
        second = count == 1 ? option : second;
        if (*end != ',')
            return *end ? 0 : second;
        last = option;
        text = end + 1;
    }
    return 0;
}

/* Halves such as 1,5 rise too, but have one second number. */
static bool holds_lists(const TableParser *parser, size_t place) {
    size_t count = 0;
    unsigned seconds = 0;
    for (size_t row = parser->first_row; row < sample_end(parser) && !(seconds & 1); row++) {
        const char *text = parser_cell(parser, row, place);
        count += !cell_is_blank(text);
        seconds |= cell_is_blank(text) ? 0 : 1U << second_option(text);
    }
    return count >= LEAST_LISTS && seconds % 4 == 2 && __builtin_popcount(seconds) > 2;
}

/* What an earlier model has it for, or else ROLE_EMPTY. */
static Role known_role(const TableParser *parser, size_t place) {
    const Field *like = parser->n_layouts > 0 ? schema_counterpart(&parser->schema, place, parser->layouts[0]) : NULL;
    return like ? like->role : ROLE_EMPTY;
}

/* 1,234 and 1.234 may be either; 1,5 and 0.234 show the mark. */
typedef struct {
    size_t only_point, only_comma;
    const char *doubt; /* the first that may be either, and whose usual reading may well be wrong */
    size_t doubt_row;
} Marks;

static void note_marks(const TableParser *parser, size_t row, const char *text, Marks *marks) {
    Amount by_point, by_comma;
    if (!strpbrk(text, ".,") || strchr(text, ':') || (isalpha((unsigned char)*text) && !strpbrk(text, " $")))
        return;
    bool point = cell_amount(text, DECIMAL_POINT, &by_point), comma = cell_amount(text, DECIMAL_COMMA, &by_comma);
    marks->only_point += point && !comma;
    marks->only_comma += comma && !point;
    if (point && comma && by_point.value != by_comma.value && !marks->doubt &&
        (strchr(text, parser->delimiter == ';' ? '.' : ',') || affix_is_currency(by_point.affix))) {
        marks->doubt = text;
        marks->doubt_row = row;
    }
}

static bool reject_doubt(Run *run, const TableParser *parser, size_t row, const char *text) {
    return parser_reject(
        run, parser, row,
        "the mark in '%.40s' may be for decimals or for thousands; give --decimal point or --decimal comma", text);
}

/* Money and trailing zeros have a fixed number of decimals. So 1.200 beside 950 has none, whatever other columns do. */
static bool check_thousands(Run *run, const TableParser *parser, size_t place) {
    size_t n_whole = 0, doubt_row = SIZE_MAX;
    for (size_t row = parser->first_row; row < sample_end(parser); row++) {
        const char *text = parser_cell(parser, row, place),
                   *mark = strchr(text, parser->mark == DECIMAL_COMMA ? ',' : '.');
        Amount usual, other;
        if (!cell_amount(text, parser->mark, &usual))
            continue;
        if (mark ? !cell_amount(text, parser->mark == DECIMAL_COMMA ? DECIMAL_POINT : DECIMAL_COMMA, &other)
                 : usual.value >= 1000)
            return true;
        n_whole += !mark && usual.value >= 100;
        if (mark && doubt_row == SIZE_MAX && strspn(mark + 1, DIGITS) == 3 &&
            (mark[3] == '0' || affix_is_currency(usual.affix)))
            doubt_row = row;
    }
    return n_whole == 0 || doubt_row == SIZE_MAX ||
           reject_doubt(run, parser, doubt_row, parser_cell(parser, doubt_row, place));
}

static bool may_hold_marks(const TableParser *parser, size_t place) {
    return !parser->columns[place].given.holds_text && !parser_declares(parser, place, ATTRIBUTE_NUMERIC) &&
           known_role(parser, place) != ROLE_CATEGORY;
}

static bool find_mark(Run *run, TableParser *parser, const size_t *places, size_t count) {
    Marks marks = {0};
    for (size_t row = parser->first_row; row < parser->n_rows && marks.only_point + marks.only_comma < SAMPLED_ROWS;
         row++)
        for (size_t i = 0; i < count; i++)
            note_marks(parser, row, parser_cell(parser, row, places[i]), &marks);
    bool has_comma = marks.only_comma > marks.only_point || (marks.only_point == 0 && parser->delimiter == ';');
    parser->mark = has_comma ? DECIMAL_COMMA : DECIMAL_POINT;
    if (marks.doubt && marks.only_point + marks.only_comma == 0 && parser->form != FORM_FRAME)
        return reject_doubt(run, parser, marks.doubt_row, marks.doubt);
    for (size_t i = 0; i < count && run_ok(run); i++)
        check_thousands(run, parser, places[i]);
    return run_ok(run);
}

bool settle_decimal_mark(Run *run, TableParser *parser, const Settings *settings) {
    Arena arena = {0};
    size_t *places = arena_buffer(&arena, parser->width, sizeof *places), count = 0;
    for (size_t place = 0; places && place < parser->width; place++) {
        if (settings->decimal != DECIMAL_COMMA && known_role(parser, place) != ROLE_NUMBER &&
            holds_lists(parser, place))
            parser->columns[place].given.holds_text = true;
        if (may_hold_marks(parser, place))
            places[count++] = place;
    }
    parser->mark = (Decimal)settings->decimal;
    bool ok = run_granted(run, &arena) && (parser->mark != DECIMAL_AUTO || find_mark(run, parser, places, count));
    arena_free(&arena);
    return ok;
}
