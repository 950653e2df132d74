#include "table/cells/cells.h"

#include "table/cells/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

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
        is_blank = (*text | 32) == (*WORDS[i] | 32) && strcasecmp(text, WORDS[i]) == 0;
    return is_blank;
}

bool is_label_heading(const char *text) {
    return strcasecmp(text, "label") == 0 || strcasecmp(text, "class") == 0 || strcasecmp(text, "target") == 0 ||
           strcasecmp(text, "y") == 0;
}

/* A word is written in small letters, in capitals, or with a capital first. */
static bool has_inner_capital(const char *text) {
    for (; *text && text[1]; text++)
        if (islower((unsigned char)*text) && isupper((unsigned char)text[1]))
            return true;
    return false;
}

bool letter_case_is_code(const char *a, const char *b) {
    static const char *const WORDS[] = {"y", "n", "t", "f", "m", "no", "ok", "na", "on", "up"};
    bool is_word = strlen(a) > 2 && !has_inner_capital(a) && !has_inner_capital(b);
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        is_word |= strcasecmp(a, WORDS[i]) == 0;
    return !is_word;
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
