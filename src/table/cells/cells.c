#include "table/cells/cells.h"

#include "data/names.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf"
#define MINUS_SIGN "\xe2\x88\x92"

enum { LONGEST_NUMBER = 400 };

static size_t prefix_length(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

static size_t group_mark_length(const char *text, Decimal mark) {
    if (*text == (mark == DECIMAL_COMMA ? '.' : ',') || *text == ' ' || *text == '\'')
        return 1;
    return prefix_length(text, NO_BREAK_SPACE) + prefix_length(text, NARROW_SPACE);
}

static bool grouped_number(const char *text, Decimal mark, double *value) {
    char plain[LONGEST_NUMBER + 1], *out = plain;
    size_t sign = prefix_length(text, MINUS_SIGN) + (*text == '-' || *text == '+');
    if (sign)
        *out++ = *text == '+' ? '+' : '-';
    text += sign;
    size_t digits = strspn(text, DIGITS);
    bool may_group = digits >= 1 && digits <= 3 && *text != '0';
    /* In India the groups before the last have two digits, as in 12,34,567. */
    for (size_t gap = 0; gap == 0 || digits == 3 || (digits == 2 && *text == ',' && text[3] == ',');
         digits = strspn(text + gap, DIGITS)) {
        out = mempcpy(out, text + gap, digits);
        text += gap + digits;
        gap = may_group ? group_mark_length(text, mark) : 0;
        if (gap == 0)
            break;
    }
    if (*text == (mark == DECIMAL_COMMA ? ',' : '.')) {
        *out++ = '.';
        text++;
    }
    memcpy(out, text, strlen(text) + 1);
    return !strchr(text, '.') && text_is_number(plain, value);
}

bool cell_number(const char *text, Decimal mark, double *value) {
    *value = 0;
    if (strcmp(text, "0") == 0 ||
        (mark != DECIMAL_COMMA && text_is_number(text, value))) /* most cells of a sparse table */
        return true;
    size_t length = strlen(text);
    if (length == 0 || length > LONGEST_NUMBER)
        return false;
    /* Accounts write a negative number as (5) or 5-. */
    size_t bracket = *text == '(' && text[length - 1] == ')';
    if (!bracket && text[length - 1] != '-')
        return grouped_number(text, mark, value);
    char negative[LONGEST_NUMBER + 1] = "-";
    memcpy(negative + 1, text + bracket, length - 1 - bracket);
    return grouped_number(negative, mark, value);
}

static size_t unit_length(const char *text) {
    static const char *const UNITS[] = {"%",      "$",      "US$",    "R$",     "A$",     "C$",  "\u20ac", "\u00a3",
                                        "\u00a5", "\u20b9", "\u20a9", "\u20bd", "\u20ba", "USD", "EUR",    "GBP"};
    size_t length = 0;
    for (size_t i = 0; length == 0 && i < sizeof UNITS / sizeof *UNITS; i++)
        length = *text == *UNITS[i] ? prefix_length(text, UNITS[i]) : 0;
    return length;
}

const char *cell_unit(const char *text, size_t *length) {
    for (; *text; text++)
        if (!isdigit((unsigned char)*text) && (*length = unit_length(text)) > 0)
            return text;
    return NULL;
}

static size_t blanks_length(const char *text) {
    return strspn(text, " ") + prefix_length(text, NO_BREAK_SPACE) + prefix_length(text, NARROW_SPACE);
}

bool cell_amount(const char *text, Decimal mark, double *value) {
    if (cell_number(text, mark, value))
        return true;
    size_t length = 0;
    const char *unit = strlen(text) <= LONGEST_NUMBER ? cell_unit(text, &length) : NULL, *end = unit;
    if (!unit)
        return false;
    const char *rest = unit + length + blanks_length(unit + length);
    for (const char *at = unit; at-- > text;)
        end = at + blanks_length(at) == unit ? at : end;
    bool is_first = strcspn(text, DIGITS) > (size_t)(unit - text);
    if (is_first ? *unit == '%' : strpbrk(rest, DIGITS) != NULL)
        return false;
    char bare[LONGEST_NUMBER + 1];
    memcpy(mempcpy(bare, text, (size_t)(end - text)), rest, strlen(rest) + 1);
    return cell_number(bare, mark, value);
}

bool cell_is_time(const char *text) {
    return strptime(text, "%H:%M", &(struct tm){0}) != NULL;
}

/* Where a table could have either, the day comes first, and the next format has the month first. */
static const char *const DATE_FORMATS[] = {"%Y-%m-%d",    "%Y/%m/%d",      "%Y.%m.%d",    "%d/%m/%Y", "%m/%d/%Y",
                                           "%d.%m.%Y",    "%d-%m-%Y",      "%m-%d-%Y",    "%d-%b-%Y", "%d %b %Y",
                                           "%d/%b/%Y",    "%Y-%b-%d",      "%b %d, %Y",   "%b %d %Y", "%a, %d %b %Y",
                                           "%a %d %b %Y", "%a, %b %d, %Y", "%a %b %d %Y", "%a %b %d", "%Y%m%d",
                                           "%Y-%m",       "%Y/%m",         "%m/%Y",       "%b-%Y",    "%b %Y"};
const size_t N_DATE_FORMATS = sizeof DATE_FORMATS / sizeof *DATE_FORMATS;

/* Without a day or a month's name, only a year of four digits tells 2024-03 from 10-12. */
bool cell_date(const char *text, size_t format_number, struct tm *date) {
    const char *format = DATE_FORMATS[format_number];
    *date = (struct tm){.tm_year = 100, .tm_mday = 1};
    const char *rest = strcmp(format, "%Y%m%d") != 0 || strspn(text, DIGITS) == 8 ? strptime(text, format, date) : NULL;
    bool has_short_year = date->tm_year < -1800;
    if (!rest || (has_short_year && !strstr(format, "%d") && !strstr(format, "%b")))
        return false;
    if (has_short_year) /* as POSIX reads two digits */
        date->tm_year += date->tm_year < 69 - 1900 ? 2000 : 1900;
    const char *time = rest + strspn(rest, " T,_");
    return !*rest || (time > rest && (strptime(time, "%I:%M:%S %p", date) || strptime(time, "%I:%M %p", date) ||
                                      strptime(time, "%H:%M:%S", date) || strptime(time, "%H:%M", date)));
}

bool cell_is_date(const char *text) {
    bool is_date = false;
    for (size_t format = 0; !is_date && format < N_DATE_FORMATS; format++)
        is_date = cell_date(text, format, &(struct tm){0});
    return is_date;
}

/* Passes one letter. Its accent, if it has one, is part of its character or follows as a combining mark. */
static const char *past_letter(const char *text, bool *has_accent, bool *combines) {
    const unsigned char *at = (const unsigned char *)text;
    for (*has_accent = *at++ >= 0x80; (*at & 0xc0) == 0x80;)
        at++;
    for (*combines = false; (*at == 0xcc || *at == 0xcd) && at[1]; at += 2)
        *has_accent = *combines = true;
    return (const char *)at;
}

/* The ASCII character for which a full-width one, U+FF01 to U+FF5E, stands; or else the first byte. */
static char narrowed(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    int code = at[0] == 0xef && (at[1] == 0xbc || at[1] == 0xbd) ? (at[1] - 0xbc) * 64 + (at[2] & 0x3f) : 0;
    return (char)(code >= 0x01 && code <= 0x5e ? code + ' ' : *text);
}

bool cells_look_alike(const char *a, const char *b) {
    while (*a && *b) {
        char narrow[2] = {narrowed(a), narrowed(b)};
        bool accent[2], combines[2];
        const char *next_a = past_letter(a, &accent[0], &combines[0]),
                   *next_b = past_letter(b, &accent[1], &combines[1]);
        bool same = next_a - a == next_b - b && strncasecmp(a, b, (size_t)(next_a - a)) == 0;
        if (narrow[0] != *a || narrow[1] != *b)
            same = strncasecmp(narrow, narrow + 1, 1) == 0;
        if (!same && !(accent[0] && accent[1] && combines[0] != combines[1]))
            return false;
        a = next_a;
        b = next_b;
    }
    return strspn(a, ".") == strlen(a) && strspn(b, ".") == strlen(b);
}

const char *const BLANK_CELLS[] = {"", "?", "NA"};

bool cell_is_blank(const char *text) {
    for (size_t i = 0; i < N_BLANK_CELLS; i++)
        if (*text == *BLANK_CELLS[i] && strcmp(text, BLANK_CELLS[i]) == 0)
            return true;
    return false;
}

bool cell_is_blank_number(const char *text) {
    static const char *const WORDS[] = {"NA",      "N/A",     "N.A.",   "NaN",    "null",  "\\N",
                                        "<NA>",    "missing", "\u2013", "\u2014", "#N/A",  "#DIV/0!",
                                        "#VALUE!", "#REF!",   "#NUM!",  "#NULL!", "#NAME?"};
    if (isdigit((unsigned char)*text))
        return false;
    bool is_blank = !text[strspn(text, "-.*?_#")];
    for (size_t i = 0; !is_blank && *text != '-' && i < sizeof WORDS / sizeof *WORDS; i++)
        is_blank = strcasecmp(text, WORDS[i]) == 0;
    return is_blank;
}

bool is_label_heading(const char *text) {
    return strcasecmp(text, "label") == 0 || strcasecmp(text, "class") == 0 || strcasecmp(text, "target") == 0 ||
           strcasecmp(text, "y") == 0;
}

bool cells_agree(const char *a, const char *b, Decimal mark) {
    double left, right;
    return strcmp(a, b) == 0 || ((text_is_number(b, &right) || cell_number(b, mark, &right)) &&
                                 cell_number(a, mark, &left) && left == right && !long_numbers_differ(a, b));
}

const char *trim_blanks(const char *text, size_t *length) {
    for (size_t step; (step = strspn(text, " \t") + prefix_length(text, NO_BREAK_SPACE)) > 0;)
        text += step;
    for (*length = strlen(text); *length > 0;) {
        if (text[*length - 1] == ' ' || text[*length - 1] == '\t')
            --*length;
        else if (*length > 1 && prefix_length(text + *length - 2, NO_BREAK_SPACE))
            *length -= 2;
        else
            break;
    }
    return text;
}

bool is_utf8(iconv_t checker, const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    char *from = (char *)text, room[256];
    for (size_t left = strlen(text); left > 0;)
        if (iconv(checker, &from, &left, &(char *){room}, &(size_t){sizeof room}) == (size_t)-1 && errno != E2BIG)
            return false;
    return true;
}
