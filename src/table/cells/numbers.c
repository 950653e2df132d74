#include "table/cells/numbers.h"

#include "data/names.h"
#include "io/words.h"

#include <string.h>

size_t prefix_length(const char *text, const char *prefix) {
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
    const char *end = short_decimal(text, value);
    if (end && !*end && (mark != DECIMAL_COMMA || !strchr(text, '.')))
        return true;
    if (!strpbrk(text, DIGITS))
        return false;
    if (mark != DECIMAL_COMMA && text_is_number(text, value))
        return true;
    size_t length = strlen(text);
    if (length > LONGEST_NUMBER)
        return false;
    /* Accounts write a negative number as (5) or 5-. */
    size_t bracket = *text == '(' && text[length - 1] == ')';
    if (!bracket && text[length - 1] != '-')
        return grouped_number(text, mark, value);
    char negative[LONGEST_NUMBER + 1] = "-";
    memcpy(negative + 1, text + bracket, length - 1 - bracket);
    return grouped_number(negative, mark, value);
}

bool cells_agree(const char *a, const char *b, Decimal mark) {
    double left, right;
    return strcmp(a, b) == 0 || ((text_is_number(b, &right) || cell_number(b, mark, &right)) &&
                                 cell_number(a, mark, &left) && left == right && !long_numbers_differ(a, b));
}
